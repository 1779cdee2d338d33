name: parfocal
display_name: Parfocal
categories: ["Image Processing", "IO"]
contributions:
  commands:
    - id: parfocal.widget
      title: Deconvolve or filter a layer
      python_name: parfocal.napari.widget:ParfocalWidget
    - id: parfocal.reader
      title: Open a microscope file
      python_name: parfocal.napari.reader:get_reader
  widgets:
    - command: parfocal.widget
      display_name: Deconvolve and filter
  readers:
    - command: parfocal.reader
      accepts_directories: true
      filename_patterns:
        ["*.tif", "*.tiff", "*.btf", "*.tf8", "*.lsm", "*.stk", "*.nd2", "*.czi", "*.lif", "*.dv", "*.r3d", "*.d3d",
         "*.rcpnl", "*.mrc", "*.map", "*.ims", "*.ics", "*.zarr"]
