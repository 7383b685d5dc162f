//! Reads exports that are built here with each tool's own encoding, from motion that is known in closed form.

mod fixture;
mod garbage;
mod labs3;
mod legacy;
mod openvat;
mod rigid;
