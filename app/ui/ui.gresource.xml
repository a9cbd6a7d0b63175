<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope">
    <file>explore/compare-dialog.ui</file>
    <file>console/console.ui</file>
    <file>explore/drift-card.ui</file>
    <file>explore/explore-page.ui</file>
    <file>explore/overview-page.ui</file>
    <file>window/job-bar.ui</file>
    <file>console/operation-row.ui</file>
    <file>console/operations-window.ui</file>
    <file>window/preferences.ui</file>
    <file>sidebar/sidebar-row.ui</file>
    <file>sidebar/sidebar.ui</file>
    <file>explore/welcome-page.ui</file>
    <file>window/window.ui</file>
    <file>window/shortcuts.ui</file>
    <file>style.css</file>
    <file>explore/tours/convolution.tscript</file>
    <file>explore/tours/simulation.tscript</file>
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
