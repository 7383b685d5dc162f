fn probe(p: Probe) -> VatVertex {
    let playback = vatCrossFade(p.state.xyz, p.previous.xyz, p.moment.xy, p.moment.z);
    var moved: VatVertex;
    var values: vec4f;
    if HAS_FLUID {
        let texel = vatFluidTexel(vatLookup, vatFluid, playback, p.uv.xy);
        moved = vatFluidVertex(vatFluid, playback, texel);
        values = vatFluidAttributes(vatAttributes, texel);
        if HAS_UVS && p.moment.w == 1.0 {
            moved.color = vatFluidUv(vatUvs, vatUvRange, texel).xyxy;
        }
    } else if HAS_SPRITE {
        var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
        if HAS_CARDS {
            axes = vatCardAxes(mat3x3f(p.axisX.xyz, p.axisY.xyz, p.axisZ.xyz));
        } else if HAS_ROTATIONS {
            axes = vatSpriteAxes(vatRotations, playback, p.uv.xy);
        }
        moved = vatSpriteVertex(vatSprite, axes, playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
        values = vatSpriteAttributes(vatAttributes, playback, p.uv.xy);
    } else {
        moved = vatVertex(playback, p.uv.xy, p.position.xyz, p.normal.xyz, p.tangent.xyz);
        values = vatAttributesOf(vatAttributes, playback, p.uv.xy);
    }
    if HAS_ATTRIBUTES && p.moment.w == 2.0 {
        moved.color = values;
    }
    return moved;
}
