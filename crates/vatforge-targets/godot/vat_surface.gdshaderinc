// The fragment stage, which shades as StandardMaterial3D does. vat_materials.gd sets its defines and uniforms.

#ifndef VAT_RENDER_MODES
#define VAT_RENDER_MODES diffuse_burley, specular_schlick_ggx
#define VAT_SAMPLER filter_linear_mipmap, repeat_enable
#define VAT_NORMAL_MAP
#endif

render_mode VAT_RENDER_MODES;

uniform vec4 albedo : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, VAT_SAMPLER;
uniform bool use_vertex_color = true;
uniform bool vertex_color_is_srgb = false;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : hint_default_white, VAT_SAMPLER;
uniform vec4 metallic_channel = vec4(0.0, 0.0, 1.0, 0.0);
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, VAT_SAMPLER;
uniform vec4 roughness_channel = vec4(0.0, 1.0, 0.0, 0.0);
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
uniform float alpha_scissor = 0.5;
uniform float alpha_hash_scale = 1.0;
uniform bool emission_enabled = true;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black, VAT_SAMPLER;
uniform float emission_energy_multiplier = 1.0;
uniform bool emission_is_added = true;
uniform bool emission_on_uv2 = false;
#ifdef VAT_NORMAL_MAP
uniform float normal_scale = 0.0;
uniform sampler2D normal_texture : hint_normal, VAT_SAMPLER;
#endif
uniform bool ao_enabled = false;
uniform sampler2D ao_texture : hint_default_white, VAT_SAMPLER;
uniform vec4 ao_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform float ao_light_affect = 0.0;
uniform bool ao_on_uv2 = false;

vec3 vat_to_srgb(vec3 color) {
    vec3 curved = 1.055 * pow(max(color, vec3(0.0)), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, color * 12.92, lessThan(color, vec3(0.0031308)));
}

vec3 vat_to_linear(vec3 color) {
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

void fragment() {
    vec2 uv = UV * uv1_scale.xy + uv1_offset.xy;
    vec4 painted = use_vertex_color ? COLOR : vec4(1.0);
    vec4 played = vat_color;
    // The Compatibility renderer takes ALBEDO in sRGB. White, which is the usual, is the same in both.
    if (OUTPUT_IS_SRGB) {
        if (distance(played.rgb, vec3(1.0)) > 0.001) {
            played.rgb = vat_to_srgb(played.rgb);
        }
    } else if (vertex_color_is_srgb) {
        painted.rgb = vat_to_linear(painted.rgb);
    }
    vec4 base = albedo * texture(albedo_texture, uv) * painted * played;
    ALBEDO = base.rgb;
    METALLIC = metallic * dot(texture(metallic_texture, uv), metallic_channel);
    SPECULAR = metallic_specular;
    ROUGHNESS = roughness * dot(texture(roughness_texture, uv), roughness_channel);

#ifdef VAT_BLEND
    ALPHA *= base.a;
#endif
#ifdef VAT_CUTOUT
    ALPHA *= base.a;
    ALPHA_SCISSOR_THRESHOLD = alpha_scissor;
#endif
#ifdef VAT_HASH
    ALPHA *= base.a;
    ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
    // These are not defines, since each variant of the shader takes Godot seconds to compile.
    if (emission_enabled) {
        vec3 glow = texture(emission_texture, emission_on_uv2 ? UV2 : uv).rgb;
        EMISSION = (emission_is_added ? emission + glow : emission * glow) * emission_energy_multiplier;
    }
    if (ao_enabled) {
        AO = dot(texture(ao_texture, ao_on_uv2 ? UV2 : uv), ao_channel);
        AO_LIGHT_AFFECT = ao_light_affect;
    }

#ifdef VAT_TWO_SIDED
    // Godot turns the normal of a back face round, and takes the front of a mirrored face for its back.
    NORMAL *= vat_mirror;
#endif
#ifdef VAT_NORMAL_MAP
#if !defined(VAT_TANGENTS) && !defined(VAT_BONES) && !defined(VAT_BASIS_TANGENTS)
    // The mesh's tangents are those of its rest pose.
    mat3 frame = vatDerivativeFrame(NORMAL, dFdx(VERTEX), dFdy(VERTEX), dFdx(UV), dFdy(UV));
    TANGENT = frame[0];
    BINORMAL = frame[1];
#endif
    NORMAL_MAP = texture(normal_texture, uv).rgb;
    NORMAL_MAP_DEPTH = normal_scale;
#endif
}
