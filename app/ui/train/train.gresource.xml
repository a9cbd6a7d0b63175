<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope/train">
    <file>charts.ui</file>
    <file>curve-cards.ui</file>
    <file>data-panel.ui</file>
    <file>entry-item.ui</file>
    <file>model-panel.ui</file>
    <file>parameter-charts.ui</file>
    <file>past-chart.ui</file>
    <file>pick-row.ui</file>
    <file>pin.ui</file>
    <file>queue-bar.ui</file>
    <file>run-name-cell.ui</file>
    <file>run-table.ui</file>
    <file>script-diff.ui</file>
    <file>settings-panel.ui</file>
    <file>style.css</file>
    <file>sweep-dialog.ui</file>
    <file>train-page.ui</file>
    <file>transport-bar.ui</file>
    <file>watch.ui</file>
  </gresource>
</gresources>
