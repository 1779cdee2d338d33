# Everything that builds, tests and lints Parfocal. ./dev creates this environment on first use.
# A wheel is built with the sections that packaging/python/parfocal_packaging/toolchain.py names.
name: parfocal
channels:
  - conda-forge
dependencies:
  # Build
  - cxx-compiler=2.0.0
  - cmake=4.4
  - ninja=1.13
  - openjdk=8  # The Java that many installations of Fiji still have
  - sel(linux): sysroot_linux-64=2.28
  - sel(linux): binutils=2.46  # ar and strip, under those names
  # Engine and command line
  - blosc=1.21
  - cli11=2.7
  - clfft=2.12.2
  - eigen=5.0
  - fmt=12.1
  - hdf5=1.14
  - libcrc32c=1.1
  - libdeflate=1.25
  - libhwy=1.4
  - libtiff=4.7
  - lz4-c=1.10
  - nlohmann_json=3.12
  - opencl-headers=2025.06.13
  - openssl=3
  - pugixml=1.15
  - libpng=1.6
  - reproc=14.2
  - utfcpp=4.09
  - zlib=1.3
  - zstd=1.5
  - sel(linux): ocl-icd=2.3
  - sel(linux): ocl-icd-system=1.0
  - sel(linux): patchelf=0.19
  # Window
  - qt6-main=6.12
  - vtk=9.7
  - sel(win): nsis=3.11
  # Bindings
  - nanobind=2.12
  - sel(linux): auditwheel=6.6
  - sel(osx): delocate=0.13
  # Python package
  - python=3.12
  - scikit-build-core=1.1
  - pip
  - numpy=2.5
  - dask-core=2026.1  # The newest that ome-zarr takes
  - distributed=2026.1
  - xarray=2026.9
  # Tests, lint and benchmarks; nothing that ships links FFTW
  - gtest=1.18
  - fftw=3.3
  - sel(linux): clang-tools=22.1.0
  - sel(linux): clang-22=22.1.0  # The built-in headers that clang-tidy needs
  - shellcheck=0.11
  - sel(linux): actionlint=1.7
  - pytest=9.1
  - scipy=1.18
  - scikit-image=0.26
  - tifffile=2026.9
  - imagecodecs=2026.8
  - ome-types=0.6
  - ome-zarr=0.15
  - xmlschema=4.3
  - h5py=3.16
  - mrcfile=1.5
  - zarr=3.4
  - ruff=0.16
  - mypy=1.20
