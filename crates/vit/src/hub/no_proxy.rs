//! The hosts that `NO_PROXY` exempts from a proxy.
//!
//! ureq's own list matches a bare name only exactly, and knows neither ports nor networks.

use std::net::IpAddr;

use ureq::http::Uri;

const HTTP_PORT: u16 = 80;
const HTTPS_PORT: u16 = 443;

/// Whether `list` exempts the server of `url`. Commas or spaces divide its entries.
pub fn exempts(list: &str, url: &Uri) -> bool {
    let host = bare(url.host().unwrap_or_default()).to_lowercase();
    let scheme = url.scheme_str().unwrap_or_default();
    let port = url.port_u16().unwrap_or(if scheme == "https" { HTTPS_PORT } else { HTTP_PORT });
    list.to_lowercase().split(|letter: char| letter == ',' || letter.is_whitespace()).any(|entry| {
        let (own_scheme, rest) = entry.split_once("://").unwrap_or((scheme, entry));
        let (pattern, own_port) = split_port(rest.trim_end_matches('/'));
        own_scheme == scheme && own_port.is_none_or(|own| own == port) && matches(bare(pattern), &host)
    })
}

/// A host without the brackets of an IPv6 address, or the dot of DNS's root.
fn bare(host: &str) -> &str {
    host.trim_matches(['[', ']']).trim_end_matches('.')
}

fn split_port(entry: &str) -> (&str, Option<u16>) {
    // The colons of an IPv6 address without brackets begin no port.
    let parts = entry.rsplit_once(':').filter(|(host, _)| host.ends_with(']') || !host.contains(':'));
    parts.and_then(|(host, port)| Some((host, Some(port.parse().ok()?)))).unwrap_or((entry, None))
}

fn matches(pattern: &str, host: &str) -> bool {
    if let Some(start) = pattern.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(address) = host.parse() {
        return is_in_network(address, pattern).unwrap_or(false);
    }
    let domain = pattern.trim_start_matches(['*', '.']);
    !domain.is_empty() && host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `None` unless `network` is an address of the same family, with or without the length of a prefix.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let (first, length) = network.split_once('/').map_or((network, None), |(first, length)| (first, Some(length)));
    let (equal_bits, all_bits) = match (address, bare(first).parse().ok()?) {
        (IpAddr::V4(one), IpAddr::V4(other)) => ((one.to_bits() ^ other.to_bits()).leading_zeros(), u32::BITS),
        (IpAddr::V6(one), IpAddr::V6(other)) => ((one.to_bits() ^ other.to_bits()).leading_zeros(), u128::BITS),
        _ => return None,
    };
    Some(equal_bits >= length.map_or(Ok(all_bits), str::parse).ok()?)
}
