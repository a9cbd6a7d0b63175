<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tensorscope-project">
    <comment>Tensorscope project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.tscope"/>
  </mime-type>
  <mime-type type="text/x-tensorscope-script">
    <comment>Tensorscope script</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="text-x-script"/>
    <glob pattern="*.tscript"/>
  </mime-type>
  <mime-type type="application/x-numpy-data">
    <comment>NumPy array</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.npy"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x93NUMPY"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-numpy-archive">
    <comment>NumPy archive</comment>
    <sub-class-of type="application/zip"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.npz"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Safetensors file</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.safetensors"/>
  </mime-type>
</mime-info>
