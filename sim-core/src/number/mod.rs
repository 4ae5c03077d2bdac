//! Rounding and number formats, defined once so that every target computes the same bits.
