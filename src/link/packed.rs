//! Source text made short enough for a link.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

pub const LARGEST_SOURCE: usize = 1 << 20;
const DAMAGED: &str = "is cut short or damaged";

pub fn pack(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), 9))
}

/// The error completes "The source in the link …". zlib's checksum catches a link that was cut short.
pub fn unpack(packed: &str) -> Result<String, &'static str> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).map_err(|_| DAMAGED)?;
    let text = decompress_to_vec_zlib_with_limit(&bytes, LARGEST_SOURCE).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { "is larger than 1 MB" } else { DAMAGED }
    })?;
    String::from_utf8(text).map_err(|_| DAMAGED)
}
