//! GPUs as data, and how many blocks fit on their SMs.
