//! Tells text from the four containers of a binary recording, and unpacks those block by block.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::{MAX_BLOCK, ReadError};

const SNIFFED_BYTES: u64 = 512;
const BUFFER_BYTES: usize = 256 << 10;

type Source<'a> = Box<dyn Read + 'a>;

pub(super) enum Content<'a> {
    Binary(Box<dyn Blocks + 'a>),
    Text(Source<'a>),
}

/// The unpacked bytes of a container.
pub(super) trait Blocks {
    /// Puts the next bytes, which may be none, in place of `block`. Gives false at the end.
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, ReadError>;
}

pub(super) fn open(mut source: Source<'_>) -> Result<Content<'_>, ReadError> {
    let mut head = Vec::new();
    source.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head)?;
    let source = Box::new(Cursor::new(head.clone()).chain(source));
    if head.is_empty() {
        return Err(ReadError::Empty);
    }
    if is_text(&head) {
        return Ok(Content::Text(source));
    }
    let mut source = Watched { source: BufReader::with_capacity(BUFFER_BYTES, source), stop: None };
    Ok(Content::Binary(match head[..] {
        [b'a', b't', ..] => {
            source.read_exact(&mut [0; 2])?;
            Box::new(Snappy { source, packed: Vec::new() })
        }
        [0x1f, 0x8b, ..] => Box::new(Gzip(flate2::read::MultiGzDecoder::new(source))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            let mut frame = FrameDecoder::new();
            frame.set_max_window_size(MAX_BLOCK as u64);
            Box::new(Zstandard { source, frame, failure: None })
        }
        // Brotli's extension for windows of a gigabyte, which apitrace does not write.
        [0x11, ..] => return Err(ReadError::NoTrace),
        _ => Box::new(Brotli(brotli_decompressor::Decompressor::new(source, BUFFER_BYTES))),
    }))
}

fn is_text(head: &[u8]) -> bool {
    let is_utf16 = matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    is_utf16 || head.iter().all(|&byte| byte >= b' ' || byte.is_ascii_whitespace() || byte == 0x1b)
}

/// Remembers how a source stopped, since the decoders report a short file, a failed read and damage alike.
struct Watched<'a> {
    source: BufReader<Source<'a>>,
    stop: Option<ReadError>,
}

impl Watched<'_> {
    /// Why a decoder that read from here failed.
    fn cause(&mut self) -> ReadError {
        self.stop.take().unwrap_or(ReadError::Damaged("its compressed data cannot be unpacked"))
    }

    fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.source.fill_buf()?.is_empty())
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let result = self.source.read(bytes);
        match &result {
            Ok(0) if !bytes.is_empty() => self.stop = Some(ReadError::CutOff),
            Err(error) if error.kind() != ErrorKind::Interrupted => {
                self.stop = Some(io::Error::new(error.kind(), error.to_string()).into());
            }
            _ => {}
        }
        result
    }
}

struct Snappy<'a> {
    source: Watched<'a>,
    packed: Vec<u8>,
}

impl Blocks for Snappy<'_> {
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, ReadError> {
        if let Some(stop) = self.source.stop.take() {
            return Err(stop);
        }
        if self.source.is_at_end()? {
            return Ok(false);
        }
        let mut length = [0; 4];
        self.source.read_exact(&mut length).map_err(|_| self.source.cause())?;
        let length = within_limit(u32::from_le_bytes(length) as usize)?;
        if length == 0 {
            return Ok(false);
        }
        self.packed.clear();
        self.source.by_ref().take(length as u64).read_to_end(&mut self.packed)?;
        let unpacked = snap::raw::decompress_len(&self.packed).map_err(|_| self.source.cause())?;
        block.resize(within_limit(unpacked)?, 0);
        if self.packed.len() < length {
            let salvaged = salvage(&self.packed, block);
            block.truncate(salvaged);
        } else {
            snap::raw::Decoder::new().decompress(&self.packed, block).map_err(|_| self.source.cause())?;
        }
        Ok(true)
    }
}

fn within_limit(length: usize) -> Result<usize, ReadError> {
    if length > MAX_BLOCK { Err(ReadError::Limit(MAX_BLOCK, "bytes in a Snappy chunk")) } else { Ok(length) }
}

/// Unpacks a chunk that a crash cut short, and gives the number of good bytes. The decoder's error tells how far it got.
fn salvage(packed: &[u8], block: &mut [u8]) -> usize {
    const LONGEST_LENGTH_FIELD: usize = 4;
    match snap::raw::Decoder::new().decompress(packed, block) {
        Err(snap::Error::HeaderMismatch { got_len, .. }) => got_len as usize,
        Err(snap::Error::CopyRead { .. }) => salvage(&packed[..packed.len() - 1], block),
        Err(snap::Error::Literal { src_len, dst_len, .. }) => {
            let (done, tail) = (block.len() - dst_len as usize, &packed[packed.len() - src_len as usize..]);
            let Some(room) = block[done..].get_mut(..tail.len()).filter(|_| tail.len() >= LONGEST_LENGTH_FIELD) else {
                return done;
            };
            room.copy_from_slice(tail);
            done + tail.len()
        }
        _ => 0,
    }
}

fn read_block(decoder: &mut impl Read, block: &mut Vec<u8>) -> io::Result<bool> {
    block.resize(BUFFER_BYTES, 0);
    let length = decoder.read(block)?;
    block.truncate(length);
    Ok(length > 0)
}

struct Gzip<'a>(flate2::read::MultiGzDecoder<Watched<'a>>);

impl Blocks for Gzip<'_> {
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, ReadError> {
        read_block(&mut self.0, block).map_err(|_| self.0.get_mut().cause())
    }
}

struct Brotli<'a>(brotli_decompressor::Decompressor<Watched<'a>>);

impl Blocks for Brotli<'_> {
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, ReadError> {
        read_block(&mut self.0, block).map_err(|_| self.0.get_mut().cause())
    }
}

/// Any number of frames. The seekable form has many, and its index is a frame to skip.
struct Zstandard<'a> {
    source: Watched<'a>,
    frame: FrameDecoder,
    failure: Option<ReadError>,
}

impl Zstandard<'_> {
    fn decode(&mut self) -> Result<bool, ReadError> {
        /// An empty last block and a checksum: the decoder holds a window of bytes back until its frame ends.
        const END_OF_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        if !self.frame.is_finished() {
            if self.frame.decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1)).is_err() {
                self.failure = Some(self.source.cause());
                self.frame.decode_blocks(END_OF_FRAME, BlockDecodingStrategy::All).map_err(|_| self.source.cause())?;
            }
            return Ok(true);
        }
        if self.source.is_at_end()? {
            return Ok(false);
        }
        match self.frame.reset(&mut self.source) {
            Ok(()) => Ok(true),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink())?;
                Ok(true)
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                Err(ReadError::Limit(MAX_BLOCK, "bytes in a Zstandard window"))
            }
            Err(_) => Err(self.source.cause()),
        }
    }
}

impl Blocks for Zstandard<'_> {
    fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, ReadError> {
        block.clear();
        if self.frame.can_collect() > 0 {
            self.frame.collect_to_writer(block)?;
            return Ok(true);
        }
        self.failure.take().map_or_else(|| self.decode(), Err)
    }
}
