<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/Tensorscope/view">
    <file preprocess="xml-stripblanks">attribute-list.ui</file>
    <file preprocess="xml-stripblanks">axes-dialog.ui</file>
    <file preprocess="xml-stripblanks">compare-view.ui</file>
    <file preprocess="xml-stripblanks">figure-dialog.ui</file>
    <file preprocess="xml-stripblanks">inspector.ui</file>
    <file preprocess="xml-stripblanks">layer-controls.ui</file>
    <file preprocess="xml-stripblanks">profile.ui</file>
    <file preprocess="xml-stripblanks">readout.ui</file>
    <file preprocess="xml-stripblanks">tensor-view.ui</file>
    <file>view.css</file>
  </gresource>
</gresources>
