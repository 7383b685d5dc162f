//! Plans go in as text, and what comes out is read from the files as `docs/scatter.md` describes them.

mod bad_plans;
mod files;
mod looks;
mod placement;
mod site;
