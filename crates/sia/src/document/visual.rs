//! Descriptors as MPEG-7's `VisualDescriptor` elements, and back to a document's text.
//!
//! That text is groups of numbers, apart by semicolons. Scalable Color has its coefficients, then the discarded bit
//! planes unless none are. Color Layout has Y, Cb and Cr. Dominant Color has the spatial coherency, then for each colour
//! its percentage and index.

use std::ops::RangeInclusive;

use roxmltree::Node;

use super::Statement;
use super::vocabulary::{DOMINANT_COLOR, description_class, descriptor_property};
use super::xml::{Element, child, text_of, type_of};

const CHANNELS: [&str; 3] = ["Y", "Cb", "Cr"];

/// `None` if MPEG-7 has no such descriptor, or none with these values.
pub fn write(text: &Statement) -> Option<Element> {
    let name = description_class(&text.property)?;
    let group = |group: &str| group.split_whitespace().map(|number| number.parse().ok()).collect::<Option<Vec<i32>>>();
    let groups = text.value.split(';').map(group).collect::<Option<Vec<_>>>()?;
    let list = |name: &str, numbers: &[i32], range: RangeInclusive<i32>| {
        let text = numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(" ");
        numbers.iter().all(|number| range.contains(number)).then(|| Element::new(name).text(&text))
    };
    let mut element = Element::new("VisualDescriptor").attribute("xsi:type", format!("{name}Type"));
    match (name, groups.as_slice()) {
        ("ScalableColor", [coefficients, rest @ ..]) if [16, 32, 64, 128, 256].contains(&coefficients.len()) => {
            let discarded = match rest.concat()[..] {
                [] => 0,
                [planes @ (1..=4 | 6 | 8)] => planes,
                _ => return None,
            };
            element =
                element.attribute("numOfCoeff", coefficients.len()).attribute("numOfBitplanesDiscarded", discarded);
            Some(element.child(list("Coeff", coefficients, -255..=255)?))
        }
        ("ColorStructure", [values]) => {
            let quantisation = 1 + [32, 64, 128, 256].iter().position(|&length| length == values.len())?;
            Some(element.attribute("colorQuant", quantisation).child(list("Values", values, 0..=255)?))
        }
        ("EdgeHistogram", [bins]) if bins.len() == 80 => Some(element.child(list("BinCounts", bins, 0..=7)?)),
        ("ColorLayout", [y, cb, cr])
            if cb.len() == cr.len() && [y, cb].iter().all(|part| [3, 6, 10, 15, 21, 28, 64].contains(&part.len())) =>
        {
            for (channel, values) in CHANNELS.iter().zip(&groups) {
                element = element.child(list(&format!("{channel}DCCoeff"), &values[..1], 0..=63)?);
            }
            for (channel, values) in CHANNELS.iter().zip(&groups) {
                element = element.child(list(&format!("{channel}ACCoeff{}", values.len() - 1), &values[1..], 0..=31)?);
            }
            Some(element)
        }
        (DOMINANT_COLOR, [coherency, colors @ ..]) if coherency.len() == 1 && (1..=8).contains(&colors.len()) => {
            element = element.child(list("SpatialCoherency", coherency, 0..=31)?);
            for color in colors {
                let (share, index) = color.split_at_checked(1).filter(|(_, index)| index.len() == 3)?;
                element = element.child(Element::new("Value").child(list("Percentage", share, 0..=31)?).child(list(
                    "Index",
                    index,
                    0..=4095,
                )?));
            }
            Some(element)
        }
        _ => None,
    }
}

/// `None` for a descriptor of another type, or with a part missing.
pub fn read(node: Node) -> Option<Statement> {
    let name = type_of(node).strip_suffix("Type")?;
    let numbers = |node: Node| text_of(node).split_whitespace().collect::<Vec<_>>().join(" ");
    let part = |name: &str| child(node, name).map(numbers);
    let groups = match name {
        "ScalableColor" => {
            let discarded = node.attribute("numOfBitplanesDiscarded").filter(|planes| planes.trim() != "0");
            std::iter::once(part("Coeff")?).chain(discarded.map(String::from)).collect()
        }
        "ColorStructure" => vec![part("Values")?],
        "EdgeHistogram" => vec![part("BinCounts")?],
        "ColorLayout" => {
            let channel = |channel: &&str| {
                let ac =
                    node.children().find(|child| child.tag_name().name().starts_with(&format!("{channel}ACCoeff")))?;
                Some(format!("{} {}", part(&format!("{channel}DCCoeff"))?, numbers(ac)))
            };
            CHANNELS.iter().map(channel).collect::<Option<_>>()?
        }
        DOMINANT_COLOR => {
            // Caliph has the element names of a draft of the standard.
            let colors = node.children().filter(|child| matches!(child.tag_name().name(), "Value" | "Values"));
            let color = |color: Node| {
                let index = child(color, "Index").or_else(|| child(color, "ColorValueIndex"))?;
                Some(format!("{} {}", numbers(child(color, "Percentage")?), numbers(index)))
            };
            std::iter::once(part("SpatialCoherency")).chain(colors.map(color)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(Statement::new(&descriptor_property(name), groups.join("; ")))
}
