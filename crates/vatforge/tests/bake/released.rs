//! The packages in `testdata/v1` stand for users' files, so they are never baked again.

use std::path::Path;

use vatforge::{Decoder, Severity};

use crate::harness::{assert_directions, assert_within};

/// Their source, `turn.glb`, is the corner (0, 0), (1, 0), (0, 1), which turns 90 degrees about X and moves 2 m along X in 1 s.
#[test]
fn version_1_packages_decode_to_the_same_values_and_pass_their_check() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/v1");
    for name in ["soft", "packed", "bone", "exr15", "png11", "basis"] {
        let package = folder.join(format!("{name}.vat.json"));
        let mut decoder = Decoder::open(&package).unwrap();
        for (time, cosine, sine) in [(0.0, 1.0, 0.0), (1.0 / 3.0, 0.866_025, 0.5), (1.0, 0.0, 1.0)] {
            let (pose, x) = (decoder.pose("Turn", time).unwrap(), 2.0 * time as f32);
            let corners = decoder.triangles()[0].map(|vertex| pose.positions[vertex as usize]);
            assert_within(7e-4, &corners, &[[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, cosine, sine]]);
            assert_directions(&pose.normals, &[[0.0, -sine, cosine]; 3]);
            assert_within(1e-5, &[decoder.socket("plate", "Turn", time).unwrap()[3]], &[[x, 0.0, 0.0, 1.0]]);
        }
        let checked = vatforge::check(&package, &[folder.join("turn.glb")], &Default::default()).unwrap();
        assert!(checked.metrics.max_error.is_some(), "{checked:?}");
        assert!(checked.findings.iter().all(|finding| finding.severity < Severity::Error), "{checked:?}");
    }
}
