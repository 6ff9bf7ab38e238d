pkg_check_modules(hdf5 QUIET IMPORTED_TARGET hdf5)
vtb_add_bundled_plugin(results LIBRARIES PkgConfig::hdf5 Boost::headers PACKAGES libhdf5-dev)

foreach(part plots.js style.css)
    configure_file(page/${part} ${VTB_SHARE_DIRECTORY}/report/${part} COPYONLY)
endforeach()
