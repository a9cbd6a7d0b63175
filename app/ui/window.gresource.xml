<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope">
    <file>compare-dialog.ui</file>
    <file>console.ui</file>
    <file>explore-page.ui</file>
    <file>job-bar.ui</file>
    <file>operation-row.ui</file>
    <file>operations-window.ui</file>
    <file>preferences.ui</file>
    <file>sidebar-row.ui</file>
    <file>sidebar.ui</file>
    <file>welcome-page.ui</file>
    <file>window.ui</file>
    <file>shortcuts.ui</file>
    <file>style.css</file>
    <file>tours/convolution.tscript</file>
    <file>tours/simulation.tscript</file>
  </gresource>
  <gresource prefix="/io/github/tensorscope/Tensorscope/icons/scalable">
    <file alias="actions/ts-explore-symbolic.svg">icons/ts-explore-symbolic.svg</file>
    <file alias="actions/ts-function-symbolic.svg">icons/ts-function-symbolic.svg</file>
    <file alias="actions/ts-graph-symbolic.svg">icons/ts-graph-symbolic.svg</file>
    <file alias="actions/ts-layers-symbolic.svg">icons/ts-layers-symbolic.svg</file>
    <file alias="actions/ts-sidebar-symbolic.svg">icons/ts-sidebar-symbolic.svg</file>
    <file alias="actions/ts-train-symbolic.svg">icons/ts-train-symbolic.svg</file>
    <file alias="apps/io.github.tensorscope.Tensorscope.svg">io.github.tensorscope.Tensorscope.svg</file>
  </gresource>
</gresources>
