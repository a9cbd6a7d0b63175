<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/engine">
    <file>pytorch.py.in</file>
    <file>pytorch-operations.py.in</file>
  </gresource>
</gresources>
