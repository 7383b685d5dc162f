# Bakes public PC2, MDD and OBJ caches, and compares the decoded motion with theirs.

use_vatforge
install_checker pytest
run_pytest crates/scene/tests/outside/test_caches.py
validate_glb "$SCRATCH"/pytest/*[0-9]/model_mesh.glb
