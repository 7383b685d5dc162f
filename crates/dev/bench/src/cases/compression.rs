//! What the searches make of simulations and faces, beside a plain soft bake.

use std::path::PathBuf;

use crate::measure::print_head;
use crate::outcome::Outcome;
use crate::{Bench, Result};

const CLOTH: &str = "--mode auto --max-fetches 64 --max-error 0.5% --limit normal-error=5";
const FACE: &str = "--mode auto --max-fetches 64 --max-error 0.1%";
const PUBLIC: [(&str, &str, &str); 3] = [
    ("Houdini soft body", "simulations/abc/houdini_softbody.abc", CLOTH),
    ("OpenVAT cloth", "vat/openvat_cloth", CLOTH),
    ("Khronos morph test", "khronos/MorphStressTest.glb", FACE),
];

pub fn run(bench: &Bench) -> Result<()> {
    let public =
        bench.corpus.iter().flat_map(|corpus| PUBLIC.map(|(name, file, flags)| (name, corpus.join(file), flags)));
    let mut sources: Vec<(&str, PathBuf, &str)> = public.collect();
    sources.push(("`face`", bench.made_by("make_face.py", "", "face")?, FACE));
    print_head(&format!("Source | Flags | {} | Times smaller | Time", Outcome::HEADINGS));
    for (name, source, loose) in sources {
        let bake = |flags: &str| {
            let mut command = bench.vatforge(&format!("bake {flags} --fail-on never"));
            command.arg(&source).arg("-o");
            bench.job(command)
        };
        let all = ["--mode soft --position-format exr16", "--position-format png11", "--mode auto", loose];
        let measures = bench.race(all.map(bake).into())?;
        let outcomes = all.map(|flags| Outcome::of(bake(&format!("{flags} --check"))));
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        for ((flags, outcome), measure) in all.iter().zip(&outcomes).zip(measures) {
            let gain = outcomes[0].gpu_bytes / outcome.gpu_bytes;
            println!("| {name} | `{flags}` | {} | {gain:.1} | {:.2} s |", outcome.cells(), measure.seconds);
        }
    }
    Ok(())
}
