//! The C interface. `include/vatforge.h` is generated from this file.
#![expect(unsafe_code, reason = "C hands over raw pointers")]

mod borrow;

use std::ffi::{CString, c_char, c_void};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;
use vatforge::{Progress, Report, Severity};
use vatforge_bridge::{Failure, Job, watched};

pub use crate::borrow::{VatforgeAttribute, VatforgeClip, VatforgeFrame, VatforgeMesh, VatforgeSimulation};

/// The job is done.
pub const VATFORGE_DONE: i32 = 0;
/// The job is done, and its report has a finding of severity "error". A bake has still written its package.
pub const VATFORGE_FINDINGS: i32 = 1;
/// Bad options, bad input or a failed write. Nothing was written, unless a bake had reached its check.
pub const VATFORGE_FAILED: i32 = 2;
/// The progress callback asked to stop. Nothing was written, unless a bake had reached its check.
pub const VATFORGE_CANCELLED: i32 = 3;

/// Called on the thread that started the job. `stage` lasts only for the call. Return 0 to go on, or 1 to cancel.
pub type VatforgeProgress =
    Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, done: usize, total: usize) -> i32>;

/// Bakes the file `source` into the folder `output`. With the option "check": true, it also checks the result.
///
/// # Safety
/// Each pointer is null, or valid as its type and the head of this header say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_bake(
    source: *const c_char,
    output: *const c_char,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    // SAFETY: the caller vouches for every pointer.
    unsafe {
        let job = || {
            Ok(Job::Bake { source: borrow::path(source, "source")?.into(), output: borrow::path(output, "output")? })
        };
        run(job, options, progress, user, result)
    }
}

/// Bakes plain arrays, which are copied, into the folder `output`.
///
/// # Safety
/// As for `vatforge_bake`. Each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_bake_mesh(
    mesh: *const VatforgeMesh,
    output: *const c_char,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    // SAFETY: the caller vouches for every pointer and count.
    unsafe {
        let job = || Ok(Job::Bake { source: borrow::mesh(mesh)?.into(), output: borrow::path(output, "output")? });
        run(job, options, progress, user, result)
    }
}

/// Bakes the frames of a fluid or of particles, which are copied, into the folder `output`.
///
/// # Safety
/// As for `vatforge_bake_mesh`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_bake_simulation(
    simulation: *const VatforgeSimulation,
    output: *const c_char,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    // SAFETY: the caller vouches for every pointer and count.
    unsafe {
        let job = || {
            Ok(Job::Bake { source: borrow::simulation(simulation)?.into(), output: borrow::path(output, "output")? })
        };
        run(job, options, progress, user, result)
    }
}

/// Checks the package whose manifest is `package`, against the files that it was baked from if there are any.
///
/// # Safety
/// As for `vatforge_bake`. `sources` has `source_count` strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_check(
    package: *const c_char,
    sources: *const *const c_char,
    source_count: usize,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    // SAFETY: the caller vouches for every pointer and count.
    unsafe {
        let job = || {
            let sources =
                borrow::slice(sources, source_count, "sources")?.iter().map(|&source| borrow::path(source, "a source"));
            Ok(Job::Check { package: borrow::path(package, "package")?, sources: sources.collect::<Result<_, _>>()? })
        };
        run(job, options, progress, user, result)
    }
}

/// Describes a package, or a source and what a bake with these options would cost.
///
/// # Safety
/// As for `vatforge_bake`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_inspect(
    path: *const c_char,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    // SAFETY: the caller vouches for every pointer.
    unsafe { run(|| Ok(Job::Inspect { path: borrow::path(path, "path")? }), options, progress, user, result) }
}

/// Frees a result.
///
/// # Safety
/// `result` is null, or came from this library and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vatforge_free(result: *mut c_char) {
    if !result.is_null() {
        // SAFETY: `run` made it with `into_raw`.
        drop(unsafe { CString::from_raw(result) });
    }
}

/// Such as "0.1.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn vatforge_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

unsafe fn run(
    job: impl FnOnce() -> Result<Job, Failure>,
    options: *const c_char,
    progress: VatforgeProgress,
    user: *mut c_void,
    result: *mut *mut c_char,
) -> i32 {
    let watch = |step: Option<Progress>| {
        let Some((call, step)) = progress.zip(step) else { return ControlFlow::Continue(()) };
        let stage = CString::new(step.stage).unwrap_or_default();
        // SAFETY: the callback is the caller's own, and `stage` outlives the call.
        let answer = unsafe { call(user, stage.as_ptr(), step.done, step.total) };
        if answer == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let attempt = || {
        // SAFETY: the caller vouches for the string.
        let options = if options.is_null() { "{}" } else { unsafe { borrow::text(options, "options") }? };
        let job = job()?;
        watched(|monitor| job.run(options, monitor, vatforge::Spelling::Key), watch)
    };
    let (status, json) = match catch_unwind(AssertUnwindSafe(attempt))
        .unwrap_or_else(|panic| Err(Failure::of_panic(&*panic)))
    {
        Ok(done) => {
            let report = Report::from(done.asset);
            (if report.worst() == Some(Severity::Error) { VATFORGE_FINDINGS } else { VATFORGE_DONE }, json!(report))
        }
        Err(failure) => {
            (if failure.kind == "cancelled" { VATFORGE_CANCELLED } else { VATFORGE_FAILED }, json!({"error": failure}))
        }
    };
    if !result.is_null() {
        // SAFETY: the caller gave a place for one pointer. JSON escapes any zero byte, so the string is whole.
        unsafe { result.write(CString::new(json.to_string()).unwrap_or_default().into_raw()) };
    }
    status
}
