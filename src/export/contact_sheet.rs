//! The contact sheet: one page with no script, which holds its own pictures.

use std::path::Component;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::codecs::jpeg::JpegEncoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use quick_xml::escape::escape;

use super::folder::real;
use super::sheet::Sheet;
use super::{Error, Subject, masks};
use crate::knowledge::ConceptId;

const THUMBNAIL_SIDE: u32 = 400;
const THUMBNAIL_QUALITY: u8 = 78;
/// The cover from which a concept is listed.
const LISTED_FROM: f32 = 0.005;

pub(super) struct ContactSheet {
    pub title: String,
    pub count: usize,
}

impl Sheet for ContactSheet {
    fn file(&self) -> &'static str {
        "index.html"
    }

    fn head(&self) -> String {
        let title = escape(&self.title);
        let count = crate::spelling::counted(self.count, "photo");
        format!(
            "{}<title>{title}</title>\n<header><h1>{title}</h1><p>{count} · \
             <label><input type=\"checkbox\"> Show the regions</label></p></header>\n<main>\n",
            include_str!("contact_sheet.html"),
        )
    }

    fn entry(&self, subject: &Subject) -> Result<String, Error> {
        let annotation = subject.annotation;
        let domain = subject.domain;
        let link = link(subject).map_or("tabindex=\"0\"".to_owned(), |link| format!("href=\"{link}\""));
        let [path, name] = [subject.relative.as_os_str(), annotation.path.file_name().unwrap_or_default()]
            .map(|text| escape(text.to_string_lossy()));
        let taken =
            annotation.taken.as_ref().map(|taken| format!("<small>{}</small>", escape(taken.replace('T', " "))));
        let mut bar = String::new();
        let mut list = String::new();
        for (concept, share) in subject.legend() {
            let [r, g, b] = domain.concept(concept).colour;
            let name = escape(domain.name(concept));
            let percent = 100.0 * share;
            let colour = format!("background:#{r:02x}{g:02x}{b:02x}");
            bar += &format!("<i style=\"flex:{percent:.2};{colour}\"></i>");
            if share >= LISTED_FROM {
                list += &format!("<li><i style=\"{colour}\"></i><bdi>{name}</bdi> <span>{percent:.0} %</span></li>");
            }
        }
        let [picture, labels] = [thumbnail(subject)?, labels(subject)].map(|bytes| BASE64_STANDARD.encode(bytes));
        Ok(format!(
            "<figure><a {link} title=\"{path}\"><img loading=\"lazy\" alt=\"{name}\" \
             src=\"data:image/jpeg;base64,{picture}\"><img class=\"labels\" loading=\"lazy\" alt=\"\" \
             src=\"data:image/png;base64,{labels}\"></a>\n<div class=\"bar\">{bar}</div>\
             <figcaption><b>{name}</b>{}<p>{}</p><ul>{list}</ul></figcaption></figure>\n",
            taken.unwrap_or_default(),
            escape(subject.scenes().join(" · "))
        ))
    }

    fn foot(&self) -> &'static str {
        "</main>\n</html>\n"
    }
}

/// The way to the original, unless it would tell strangers the user's name or where the input folder lies.
fn link(subject: &Subject) -> Option<String> {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let way = subject.path_from(subject.folder);
    let down: Vec<Component> = way.components().filter(|part| *part != Component::ParentDir).collect();
    let home = dirs::home_dir().map(|home| real(&home)).filter(|home| home.parent().is_some());
    let stays_at_home =
        home.as_ref().is_some_and(|home| subject.real.starts_with(home) && subject.folder.starts_with(home));
    let names_user = down.iter().any(|part| Some(part.as_os_str()) == home.as_ref().and_then(|home| home.file_name()));
    let is_whole = down.len() + 1 >= subject.real.components().count();
    let is_near = down.len() <= subject.relative.components().count() + 1 && !is_whole;
    let parts = way.iter().map(|part| percent_encode(part.as_encoded_bytes(), UNSAFE).to_string());
    ((is_near || stays_at_home) && !names_user && !subject.is_self_contained)
        .then(|| parts.collect::<Vec<_>>().join("/"))
}

fn thumbnail(subject: &Subject) -> Result<Vec<u8>, Error> {
    let pixels = subject.annotation.pixels(THUMBNAIL_SIDE)?;
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, THUMBNAIL_QUALITY);
    encoder.encode_image(&pixels).expect("memory can be written");
    Ok(bytes)
}

/// The regions in their colours, at the working size.
fn labels(subject: &Subject) -> Vec<u8> {
    let map = &subject.annotation.map;
    let regions = &subject.annotation.regions;
    let shown = subject.legend().into_iter().map(|(concept, _)| concept);
    let concepts: Vec<ConceptId> = [ConceptId::UNKNOWN].into_iter().chain(shown).take(256).collect();
    let palette: Vec<u8> = concepts.iter().flat_map(|&concept| subject.domain.concept(concept).colour).collect();
    let value = |concept| concepts.iter().position(|&shown| shown == concept).unwrap_or(0) as u8;
    let values: Vec<u8> = regions.iter().map(|region| value(region.concept)).collect();
    let pixels: Vec<u8> = map.ids().iter().map(|&region| values[usize::from(region)]).collect();
    masks::indexed_png((map.width() as u32, map.height() as u32), &palette, &pixels)
}
