# The one table of the formats that Parfocal reads, in the order in which the help names them. Opening, messages,
# dialogs, napari and the installers all follow from it. packaging/cmake/Formats.cmake explains the keywords.
parfocal_format(TIFF READER tiff ENDINGS .tif .tiff .lsm .stk RARE_ENDINGS .btf .tf8 SIDE_FILES .ome MIME image/tiff)
parfocal_format(ND2 READER nd2 ENDINGS .nd2 WELCOME ND2 MIME image/x-nikon-nd2 "Nikon ND2 image")
parfocal_format(CZI READER czi ENDINGS .czi WELCOME CZI MIME image/x-zeiss-czi "Zeiss CZI image")
parfocal_format(LIF READER lif ENDINGS .lif WELCOME LIF MIME image/x-leica-lif "Leica LIF image")
# Its reader lies in mrc/. Linux gets only the first ending, since .dv is also that of digital video.
parfocal_format(DeltaVision READER deltavision WEAK_SIGNATURE ENDINGS .r3d .dv RARE_ENDINGS .d3d .rcpnl
  WELCOME DV MIME image/x-deltavision "DeltaVision image")
parfocal_format(MRC READER mrc WEAK_SIGNATURE ENDINGS .mrc RARE_ENDINGS .map)
parfocal_format(Imaris READER imaris ENDINGS .ims WELCOME IMS MIME image/x-imaris "Imaris image")
parfocal_format(ICS READER ics ENDINGS .ics SIDE_FILES .ids)
# A store is a folder and has no first bytes to test, so open_image() looks for it before all files.
parfocal_format(OME-Zarr RARE_ENDINGS .zarr)
parfocal_format(PNG READER png ENDINGS .png GENERAL_PURPOSE)
parfocal_format(NumPy READER npy ENDINGS .npy GENERAL_PURPOSE)
# Bio-Formats reads many more. These are the endings that dialogs and batches take for it.
parfocal_format(Bio-Formats THROUGH_FIJI RARE_ENDINGS .oir .oib .oif .vsi .nd .zvi .lei .lof .xlef .sld .obf .msr .pic .ipl)
