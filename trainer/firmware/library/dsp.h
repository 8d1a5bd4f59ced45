#if defined(__arm__) && defined(__GNUC__) && !defined(__ARM_FEATURE_DSP)
#error "libaid.a needs the DSP extension. For a core without it, use `aid export --lang c99`"
#endif
