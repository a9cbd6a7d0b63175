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
  <mime-type type="application/x-pytorch">
    <comment>PyTorch checkpoint</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.pt"/>
    <glob pattern="*.pth"/>
    <glob pattern="*.ckpt"/>
    <glob pattern="*.pth.tar"/>
    <glob pattern="pytorch_model*.bin"/>
    <magic priority="70">
      <match type="string" offset="0" value="\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"/>
      <match type="string" offset="0" value="PK\003\004">
        <match type="string" offset="30:286" value="/data.pkl"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-checkpoint-index+json">
    <comment>Index of a checkpoint’s shards</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.bin.index.json"/>
    <glob pattern="*.safetensors.index.json"/>
  </mime-type>
  <mime-type type="application/x-python-pickle">
    <comment>Python pickle</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.pkl"/>
    <glob pattern="*.pickle"/>
    <glob pattern="*.joblib"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.gguf"/>
    <magic priority="50">
      <match type="string" offset="0" value="GGUF"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-matlab-data">
    <comment>MATLAB data</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.mat"/>
    <magic priority="70">
      <match type="string" offset="0" value="MATLAB 5.0 MAT-file"/>
      <match type="string" offset="0" value="MATLAB 7.3 MAT-file"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-zarr+zip">
    <comment>Zarr archive</comment>
    <sub-class-of type="application/zip"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.zarr.zip"/>
  </mime-type>
  <mime-type type="application/x-zarr+json">
    <comment>Zarr description</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="zarr.json"/>
    <glob pattern=".zarray"/>
    <glob pattern=".zgroup"/>
  </mime-type>
  <mime-type type="application/x-nifti">
    <comment>NIfTI volume</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.nii"/>
    <magic priority="50">
      <match type="string" offset="344" value="n+1\0"/>
      <match type="string" offset="4" value="n+2\0\r\n"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-nifti+gzip">
    <comment>NIfTI volume (gzip-compressed)</comment>
    <sub-class-of type="application/gzip"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.nii.gz"/>
  </mime-type>
  <mime-type type="application/x-mrc">
    <comment>MRC density map</comment>
    <sub-class-of type="application/octet-stream"/>
    <generic-icon name="io.github.tensorscope.Tensorscope"/>
    <glob pattern="*.mrc"/>
    <glob pattern="*.mrcs"/>
    <glob pattern="*.ccp4"/>
    <magic priority="60">
      <match type="string" offset="208" value="MAP ">
        <match type="byte" offset="212" value="0x44"/>
        <match type="byte" offset="212" value="0x11"/>
      </match>
    </magic>
  </mime-type>

  <!-- freedesktop.org has these types. They get further names and signatures. -->
  <mime-type type="application/x-hdf">
    <glob pattern="*.he5"/>
    <glob pattern="*.nxs"/>
    <glob pattern="*.h5ad"/>
    <glob pattern="*.loom"/>
  </mime-type>
  <mime-type type="application/x-netcdf">
    <glob pattern="*.nc4"/>
    <magic priority="50">
      <match type="string" offset="0" value="CDF\001"/>
      <match type="string" offset="0" value="CDF\002"/>
      <match type="string" offset="0" value="CDF\005"/>
    </magic>
  </mime-type>
  <mime-type type="application/fits">
    <glob pattern="*.fits.fz"/>
  </mime-type>
  <mime-type type="image/tiff">
    <glob pattern="*.btf"/>
    <glob pattern="*.tf8"/>
    <magic priority="50">
      <match type="string" offset="0" value="II+\0\010\0"/>
      <match type="string" offset="0" value="MM\0+\0\010"/>
    </magic>
  </mime-type>
</mime-info>
