#if defined(__arm__) && defined(__GNUC__) && !defined(__ARM_PCS_VFP)
#error "libaid.a needs -mfloat-abi=hard. For softfp, use `aid export --lang c99`"
#endif
