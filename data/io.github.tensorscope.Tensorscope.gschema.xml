<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="tensorscope">
  <!-- The values are those of AdwColorScheme. -->
  <enum id="io.github.tensorscope.Tensorscope.ColorScheme">
    <value nick="system" value="0"/>
    <value nick="light" value="1"/>
    <value nick="dark" value="4"/>
  </enum>
  <schema id="io.github.tensorscope.Tensorscope" path="/io/github/tensorscope/Tensorscope/">
    <key name="color-scheme" enum="io.github.tensorscope.Tensorscope.ColorScheme">
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="prefer-gpu" type="b">
      <default>true</default>
      <summary>Whether new windows compute on a GPU, if there is one</summary>
    </key>
    <key name="reload-files" type="b">
      <default>true</default>
      <summary>Whether an open file is read again when another program saves it</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1280, 800)</default>
      <summary>Size of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window is maximized</summary>
    </key>
    <key name="sidebar-width" type="i">
      <default>220</default>
      <summary>Width of the sidebar</summary>
    </key>
  </schema>
</schemalist>
