//! Damages good files at random. `VATFORGE_MUTATIONS` sets how many times, for a longer run.

use crate::*;

const WORDS: [&[u8]; 10] = [
    b"\xFF\xFF\xFF\xFF",
    b"\xFF\xFF\xFF\x7F",
    b"\0\0\0\0",
    b"\0\0\xC0\x7F",
    b"-",
    b"e38",
    b"/",
    b"\n",
    b"\\\n",
    b"99999999",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let (at, word) = (self.below(bytes.len()), WORDS[self.below(WORDS.len())]);
        let end = bytes.len().min(at + word.len());
        match self.below(8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, word.iter().copied())),
            2 | 3 => bytes[at..end].copy_from_slice(&word[..end - at]),
            4 => bytes[at] = bytes[self.below(bytes.len())],
            _ => bytes[at] ^= 1 << self.below(8),
        }
    }
}

/// Every damaged copy must play or be refused with a file's name, and some must do each.
fn survives(folder: &Folder, name: &str, good: &[u8], model: &str, caches: &[&str]) {
    let runs = std::env::var("VATFORGE_MUTATIONS").map_or(300, |runs| runs.parse().unwrap());
    let (mut random, mut refused) = (Random(good.len() as u64), 0);
    for _ in 0..runs {
        let mut bytes = good.to_vec();
        (0..=random.below(3)).for_each(|_| random.damage(&mut bytes));
        folder.write(name, &bytes);
        if let Err(error) = folder.read(model, caches, CacheOptions::default()).and_then(|scene| play_all(&scene)) {
            assert!(error.file.is_some() && !error.to_string().contains('\n'), "{error}");
            refused += 1;
        }
    }
    assert!(0 < refused && refused < runs, "{name}: {refused} of {runs} were refused");
    folder.write(name, good);
}

#[test]
fn point_caches_and_obj_files_survive_damage() {
    let (folder, frames) = (Folder::new(), [QUAD.into(), moved(&QUAD, [1.0; 3])]);
    let faces = "v 1 1 0 1 0 0\nmtllib a.mtl\nvt 0 1\nvn 0 0 1\nusemtl a\ns 2\nf 1/1/1 2/1/1 3//1\nf -5 2 5 3 4";
    let mesh = obj(&QUAD, faces);
    folder.write("a.mtl", "newmtl a\nKd 1 0 0\nmap_Kd -s 1 1 1 a.png");
    folder.write("a_1.obj", &mesh);
    survives(&folder, "a_2.obj", mesh.as_bytes(), "a_1.obj", &[]);
    survives(&folder, "one.obj", mesh.as_bytes(), "one.obj", &["a_1.obj"]);
    folder.write("quad.obj", obj(&QUAD, "f 1 2 3 4"));
    survives(&folder, "a.pc2", &pc2(1.0, 1.0, &frames), "quad.obj", &["a.pc2"]);
    survives(&folder, "a.mdd", &mdd(&[0.0, 1.0], &frames), "quad.obj", &["a.mdd"]);
}

#[test]
fn alembic_and_houdini_files_survive_damage() {
    let (folder, pieces) = (Folder::new(), bgeo::fragments(&[("a", [0.0; 3]), ("b", [1.0; 3])]));
    survives(&folder, "a.abc", &alembic::varied(), "a.abc", &[]);
    for (ending, bytes) in [("geo", pieces.text()), ("bgeo", pieces.binary()), ("bgeo.sc", pieces.compressed())] {
        folder.write(&format!("a.1.{ending}"), &bytes);
        survives(&folder, &format!("a.2.{ending}"), &bytes, &format!("a.1.{ending}"), &[]);
    }
}

#[cfg(feature = "usd")]
#[test]
fn usd_files_survive_damage() {
    let folder = Folder::new();
    survives(&folder, "a.usda", usd::STAGE.as_bytes(), "a.usda", &[]);
    survives(&folder, "a.usdc", &usd::binary(usd::STAGE), "a.usdc", &[]);
}
