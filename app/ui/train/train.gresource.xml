<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope/train">
    <file>charts.ui</file>
    <file>data-panel.ui</file>
    <file>entry-item.ui</file>
    <file>model-panel.ui</file>
    <file>parameter-charts.ui</file>
    <file>past-chart.ui</file>
    <file>pick-row.ui</file>
    <file>pin.ui</file>
    <file>script-diff.ui</file>
    <file>settings-panel.ui</file>
    <file>style.css</file>
    <file>train-page.ui</file>
    <file>transport-bar.ui</file>
    <file>watch.ui</file>
  </gresource>
</gresources>
