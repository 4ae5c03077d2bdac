//! When things happen: block distributor, SMs, caches and DRAM.
