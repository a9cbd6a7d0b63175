<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tensorscope/engine">
    <file>pytorch-logging.py.in</file>
    <file>pytorch-sharing.py.in</file>
    <file>pytorch.py.in</file>
    <file>pytorch-operations.py.in</file>
  </gresource>
</gresources>
