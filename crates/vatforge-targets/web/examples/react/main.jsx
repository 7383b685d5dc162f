// A crowd in react-three-fiber. Click on a character to make it wave. docs/web.md says how to run it.
import { Canvas, useFrame } from '@react-three/fiber';
import { StrictMode, Suspense, use, useEffect, useMemo } from 'react';
import { createRoot } from 'react-dom/client';
import { Matrix4 } from 'three';
import { loadVat, VatCrowd } from 'vatforge/three';

const scout = loadVat('scout.vat.json');

function Crowd({ count }) {
  const asset = use(scout);
  const crowd = useMemo(() => {
    const made = new VatCrowd(asset, count);
    for (let i = 0; i < count; i++) {
      made.setMatrixAt(i, new Matrix4().makeTranslation((i % 3) - 1, -1, -Math.floor(i / 3)));
      made.play(i, 'Walk', { time: i * 0.37 });
    }
    return made;
  }, [asset, count]);
  useEffect(() => () => crowd.dispose(), [crowd]);
  useFrame(({ camera }, seconds) => crowd.update(seconds, camera));

  const wave = (event) => {
    event.stopPropagation();
    crowd.play(event.instanceId, 'Wave', { fade: 0.2 });
  };
  return <primitive object={crowd} onClick={wave} />;
}

createRoot(document.getElementById('root')).render(
  <StrictMode>
    <Canvas camera={{ fov: 30 }}>
      <ambientLight />
      <directionalLight position={[2, 3, 4]} intensity={2} />
      <Suspense>
        <Crowd count={6} />
      </Suspense>
    </Canvas>
  </StrictMode>,
);
