//! What a surface holds, symbolically.
