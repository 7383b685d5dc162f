// The end of the pixel Custom node: a glTF normal map on the animated surface, in world space.
float3x3 frame = decoder.vatDerivativeFrame(Normal, ddx(Position), ddy(Position), ddx(Uv), ddy(Uv));
#if defined(VAT_TANGENTS) || defined(VAT_BONES) || defined(VAT_BASIS_TANGENTS)
// The derivatives still give the handedness, which makes it independent of the importer's conventions.
float3 up = mul(frame, float3(0.0, 1.0, 0.0));
frame = decoder.vatTangentFrame(Normal, Tangent, dot(cross(Normal, Tangent), up) < 0.0 ? -1.0 : 1.0);
#endif
return normalize(mul(frame, Texel * float3(Strength, Strength, 1.0)));
