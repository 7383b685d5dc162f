use serde_json::json;
use vatforge::Severity;

use super::turning;
use crate::harness::Baked;

#[test]
fn edited_motion_passes_until_its_track_speed_or_socket_is_changed() {
    let mut rig = turning();
    rig.keys(0, "translation", &[0.0, 0.5, 1.0], &[[0.0; 3], [1.0, 0.0, 0.5], [0.0, 0.0, 2.0]]);
    for (mode, pointer, cause) in [
        ("soft", "/clips/0/track/1/0", "root motion of \"Turn\""),
        ("bone", "/clips/0/speed", "root motion of \"Turn\""),
        ("bone", "/sockets/0/frames/1/4", "socket \"plate\""),
    ] {
        let keys =
            json!({"mode": mode, "fps": "auto", "root-motion": "extract", "close-loop": ["*"], "sockets": ["plate"]});
        let baked = Baked::new(&rig, keys);
        let findings = baked.check().findings;
        assert!(findings.iter().all(|finding| finding.severity == Severity::Note), "{findings:?}");

        baked.edit_manifest(|manifest| *manifest.pointer_mut(pointer).unwrap() = 0.7.into());
        let findings = baked.check().findings;
        assert!(findings.iter().any(|one| one.rule == "position-error" && one.message.contains(cause)), "{findings:?}");
    }
}
