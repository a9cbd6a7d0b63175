<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope/graph">
    <file>graph-page.ui</file>
    <file>node-panel.ui</file>
  </gresource>
</gresources>
