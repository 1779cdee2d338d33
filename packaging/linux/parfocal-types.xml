<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="image/x-nikon-nd2"><comment>Nikon ND2 image</comment><glob pattern="*.nd2"/></mime-type>
  <mime-type type="image/x-zeiss-czi"><comment>Zeiss CZI image</comment><glob pattern="*.czi"/></mime-type>
  <mime-type type="image/x-leica-lif"><comment>Leica LIF image</comment><glob pattern="*.lif"/></mime-type>
  <mime-type type="image/x-deltavision"><comment>DeltaVision image</comment><glob pattern="*.r3d"/></mime-type>
  <mime-type type="image/x-imaris"><comment>Imaris image</comment><glob pattern="*.ims"/></mime-type>
</mime-info>
