//! The best prefix code of a limited length, by package-merge.

use prediction::__private::{MAX_CODE_BITS, SYMBOLS};

/// A weight, and how many times it holds each symbol.
type Package = (f64, [u8; SYMBOLS]);

/// The length of each symbol's code.
pub fn shortest_code(weights: &[f64; SYMBOLS]) -> [u8; SYMBOLS] {
    let single = |symbol: usize| {
        (
            weights[symbol],
            std::array::from_fn(|it| u8::from(it == symbol)),
        )
    };
    let mut packages: Vec<Package> = Vec::new();
    for _ in 0..MAX_CODE_BITS {
        let pairs = packages.chunks_exact(2).map(merge);
        packages = (0..SYMBOLS).map(single).chain(pairs).collect();
        packages.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    merge(&packages[..2 * SYMBOLS - 2]).1
}

fn merge(packages: &[Package]) -> Package {
    let counts = std::array::from_fn(|symbol| packages.iter().map(|it| it.1[symbol]).sum());
    (packages.iter().map(|it| it.0).sum(), counts)
}
