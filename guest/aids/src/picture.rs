//! Scales an image down.

use std::error::Error;
use std::io::Cursor;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{PixelType, Resizer};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, RgbaImage};

const JPEG_QUALITY: u8 = 85;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Of an animation, this is the first frame.
pub fn shrink(bytes: &[u8], most_side: u32, most_bytes: usize) -> Result<Vec<u8>> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let is_photo = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let original = DynamicImage::from_decoder(decoder)?.into_rgba8();

    let mut side = most_side.min(original.width().max(original.height()));
    while side > 0 {
        let mut image = DynamicImage::from(resized(&original, side)?);
        // The new file has no tag to say which way is up.
        image.apply_orientation(orientation);
        let image = image.into_rgba8();
        // Text and lines stay sharp in a PNG.
        let mut bytes = if is_photo { jpeg(&image)? } else { png(&image)? };
        if bytes.len() > most_bytes && !is_photo {
            bytes = jpeg(&image)?;
        }
        if bytes.len() <= most_bytes {
            return Ok(bytes);
        }
        side = side * 3 / 4;
    }
    Err("no size is small enough".into())
}

/// `side` is the longer one.
fn resized(image: &RgbaImage, side: u32) -> Result<RgbaImage> {
    let scale = f64::from(side) / f64::from(image.width().max(image.height()));
    let [width, height] = [image.width(), image.height()].map(|old| ((f64::from(old) * scale).round() as u32).max(1));
    let mut smaller = Image::new(width, height, PixelType::U8x4);
    let source = ImageRef::new(image.width(), image.height(), image, PixelType::U8x4)?;
    Resizer::new().resize(&source, &mut smaller, None)?;
    Ok(RgbaImage::from_raw(width, height, smaller.into_vec()).ok_or("the sizes differ")?)
}

fn png(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(image, image.width(), image.height(), ExtendedColorType::Rgba8)?;
    Ok(bytes)
}

/// What is transparent becomes white.
fn jpeg(image: &RgbaImage) -> Result<Vec<u8>> {
    let on_white = |&[red, green, blue, alpha]: &[u8; 4]| {
        [red, green, blue].map(|colour| 255 - (u16::from(255 - colour) * u16::from(alpha) / 255) as u8)
    };
    let (opaque, mut bytes): (Vec<u8>, _) = (image.as_chunks().0.iter().flat_map(on_white).collect(), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    encoder.encode(&opaque, image.width(), image.height(), ExtendedColorType::Rgb8)?;
    Ok(bytes)
}
