# src/bind/hdf5, which is configured first, looks for the library.
if(TARGET PkgConfig::HDF5)
  nf_add_engine(hdf5 nf_io PkgConfig::HDF5)
endif()
