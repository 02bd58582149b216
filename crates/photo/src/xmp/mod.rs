//! XMP: the properties that photo managers share, and packets whose text can be edited.

mod darktable;
mod packet;
mod rdf;
pub(crate) mod subjects;
mod values;

pub use packet::Packet;
pub use values::Values;

/// How a property holds its texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Text,
    Bag,
    Seq,
    /// One text in several languages.
    Alt,
}

/// A namespace of properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Schema {
    /// The prefix that it usually has.
    prefix: &'static str,
    namespace: &'static str,
}

/// A property whose value is a text, or a list of texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    schema: Schema,
    name: &'static str,
    form: Form,
}

const fn property(schema: Schema, name: &'static str, form: Form) -> Property {
    Property { schema, name, form }
}

const DC: Schema = Schema { prefix: "dc", namespace: "http://purl.org/dc/elements/1.1/" };
const XMP: Schema = Schema { prefix: "xmp", namespace: "http://ns.adobe.com/xap/1.0/" };
const EXIF: Schema = Schema { prefix: "exif", namespace: "http://ns.adobe.com/exif/1.0/" };
const EXIF_EX: Schema = Schema { prefix: "exifEX", namespace: "http://cipa.jp/exif/1.0/" };
const AUX: Schema = Schema { prefix: "aux", namespace: "http://ns.adobe.com/exif/1.0/aux/" };
const TIFF: Schema = Schema { prefix: "tiff", namespace: "http://ns.adobe.com/tiff/1.0/" };
const DYNAMIC_MEDIA: Schema = Schema { prefix: "xmpDM", namespace: "http://ns.adobe.com/xmp/1.0/DynamicMedia/" };
const MEDIA_MANAGEMENT: Schema = Schema { prefix: "xmpMM", namespace: "http://ns.adobe.com/xap/1.0/mm/" };
const PHOTOSHOP: Schema = Schema { prefix: "photoshop", namespace: "http://ns.adobe.com/photoshop/1.0/" };
const LIGHTROOM: Schema = Schema { prefix: "lr", namespace: "http://ns.adobe.com/lightroom/1.0/" };
const DIGIKAM: Schema = Schema { prefix: "digiKam", namespace: "http://www.digikam.org/ns/1.0/" };
const DARKTABLE: Schema = Schema { prefix: "darktable", namespace: "http://darktable.sf.net/" };
/// Our records. The last part is the format's version.
const ONTOPIC: Schema = Schema { prefix: "ontopic", namespace: "https://ontopic.example/xmp/1/" };

pub(crate) const RATING: Property = property(XMP, "Rating", Form::Text);
pub(crate) const LABEL: Property = property(XMP, "Label", Form::Text);
pub(crate) const DARKTABLE_LABELS: Property = property(DARKTABLE, "colorlabels", Form::Seq);
pub(crate) const DIGIKAM_LABEL: Property = property(DIGIKAM, "ColorLabel", Form::Text);
pub(crate) const DIGIKAM_PICK: Property = property(DIGIKAM, "PickLabel", Form::Text);
/// Lightroom writes its flag as both of these.
pub(crate) const PICK: Property = property(DYNAMIC_MEDIA, "pick", Form::Text);
pub(crate) const GOOD: Property = property(DYNAMIC_MEDIA, "good", Form::Text);
const ORIENTATION: Property = property(TIFF, "Orientation", Form::Text);
pub(crate) const DERIVED_FROM: Property = property(MEDIA_MANAGEMENT, "DerivedFrom", Form::Text);
pub(crate) const DESCRIPTION: Property = property(DC, "description", Form::Alt);
pub(crate) const TITLE: Property = property(DC, "title", Form::Alt);
pub(crate) const CREATOR: Property = property(DC, "creator", Form::Seq);
pub(crate) const RIGHTS: Property = property(DC, "rights", Form::Alt);
pub(crate) const DATE_TIME_ORIGINAL: Property = property(EXIF, "DateTimeOriginal", Form::Text);
pub(crate) const LATITUDE: Property = property(EXIF, "GPSLatitude", Form::Text);
pub(crate) const LONGITUDE: Property = property(EXIF, "GPSLongitude", Form::Text);
pub(crate) const MAKE: Property = property(TIFF, "Make", Form::Text);
pub(crate) const MODEL: Property = property(TIFF, "Model", Form::Text);
pub(crate) const LENS_MODEL: Property = property(EXIF_EX, "LensModel", Form::Text);
pub(crate) const LENS: Property = property(AUX, "Lens", Form::Text);
pub(crate) const DATE_CREATED: Property = property(PHOTOSHOP, "DateCreated", Form::Text);
/// When the file was made, which for a scan is not when the photo was taken.
pub(crate) const CREATE_DATE: Property = property(XMP, "CreateDate", Form::Text);
const DARKTABLE_VERSION: Property = property(DARKTABLE, "xmp_version", Form::Text);
/// What the photo itself said when we last wrote its sidecar, as `name=text`.
const IN_PHOTO: Property = property(ONTOPIC, "inPhoto", Form::Bag);

/// Our keywords that the user took out, which are not written again.
pub const DECLINED: Property = property(ONTOPIC, "declinedKeywords", Form::Bag);

/// Why we added a keyword that is no sure label, or withheld one that is, as `ground=keyword`.
pub const GROUNDS: Property = property(ONTOPIC, "keywordGrounds", Form::Bag);

/// What a sidecar takes over from its photo besides keywords, since photo managers then read only the sidecar.
const CARRIED: [Property; 11] =
    [RATING, LABEL, DARKTABLE_LABELS, DIGIKAM_LABEL, DIGIKAM_PICK, PICK, GOOD, DESCRIPTION, TITLE, CREATOR, RIGHTS];

/// The top of our hierarchical keywords, which keeps them apart in a photo manager's tree.
pub const ROOT: &str = "ontopic";

/// One of the lists in which photo managers keep keywords.
#[derive(Clone, Copy)]
pub struct KeywordList {
    /// The list.
    pub items: Property,
    /// Our record of the items that we added.
    pub added: Property,
    /// What stands between the levels of an item, if it has any.
    pub separator: Option<char>,
}

const fn keyword_list(items: Property, added: &'static str, separator: Option<char>) -> KeywordList {
    KeywordList { items, added: property(ONTOPIC, added, Form::Bag), separator }
}

/// The flat list, Lightroom's and digiKam's.
pub const KEYWORDS: [KeywordList; 3] = [
    keyword_list(property(DC, "subject", Form::Bag), "addedKeywords", None),
    keyword_list(property(LIGHTROOM, "hierarchicalSubject", Form::Bag), "addedHierarchies", Some('|')),
    keyword_list(property(DIGIKAM, "TagsList", Form::Seq), "addedTags", Some('/')),
];

/// Without the characters that XML cannot hold.
pub fn legal(text: &str) -> String {
    text.replace(
        |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
        "",
    )
}
