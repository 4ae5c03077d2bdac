//! What an instruction does to 32 lanes and to memory.
