# Installs the command and the library as users do, and bakes with each from outside the checkout.

use_vatforge
# Every build here goes into the same folder, so that what the other steps compiled is used again.
export CARGO_TARGET_DIR="$CHECKOUT/target" CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
bake_reference "$SCRATCH/command"
cargo install --quiet --locked --path cli --root "$SCRATCH/by-path"
cargo package --quiet --locked --no-verify --allow-dirty --workspace --exclude=vatforge-{bench,bridge,c,python,testdata}

cd "$SCRATCH"
# A repository of its own, because cargo cannot fetch from a shallow checkout.
git init --quiet --initial-branch main origin
git -C origin --work-tree "$CHECKOUT" add --all
git -C origin -c user.name=vatforge -c user.email=ci@vatforge.invalid commit --quiet --message Snapshot
# The release build's dependencies serve as they are, and our own crates are compiled again unoptimised.
# Cargo takes a crate from git to be unchanged, and would reuse an earlier snapshot's. So each tree gets a profile of its own.
units=$((16 + 0x$(git -C origin rev-parse 'HEAD^{tree}' | cut -c 1-6)))
unoptimised=()
for crate in $(cd "$CHECKOUT" && cargo tree -p vatforge-cli -e normal --prefix none | grep -o '^vatforge[a-z-]*' | sort -u); do
  unoptimised+=(--config "profile.release.package.$crate.opt-level=0" --config "profile.release.package.$crate.codegen-units=$units")
done
cargo install --quiet --locked "${unoptimised[@]}" --git "file://$SCRATCH/origin" --root by-git vatforge-cli
for install in by-path by-git; do
  VATFORGE="$SCRATCH/$install/bin/vatforge" bake_reference "$install/baked"
  diff -r command "$install/baked"
done

# A user's project, whose build script is our example, on nothing but the packed crates.
mkdir -p game/{assets,src} packed
cp "$CHECKOUT/testdata/scout.glb" game/assets/hero.glb
cp "$CHECKOUT/Cargo.lock" game
printf '[package]\nname = "game"\nedition = "2024"\n[build-dependencies]\nvatforge = "0"\n[patch.crates-io]\n' >game/Cargo.toml
for archive in "$CARGO_TARGET_DIR"/package/*.crate; do
  tar -xzf "$archive" -C packed
  folder="$(basename "$archive" .crate)"
  [[ $folder == vatforge-cli-* ]] || echo "${folder%-*} = { path = \"../packed/$folder\" }" >>game/Cargo.toml
done
cp packed/vatforge-[0-9]*/examples/build_script.rs game/build.rs
echo 'fn main() { print!(env!("OUT_DIR")) }' >game/src/main.rs
baked="$(cd game && cargo run --quiet)"
# The manifest names its source, which is called differently there.
diff -r -x '*.vat.json' command "$baked"
diff <(grep -v '"scout.glb"' command/hero.vat.json) <(grep -v '"hero.glb"' "$baked/hero.vat.json")
