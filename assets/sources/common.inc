// Shared by every scene file. `Variant` (1, 2, ...) comes from the command line.
// A file included with `Library` declared defines its macros and draws nothing.
#ifndef (Common_Inc)
#declare Common_Inc = 1;
#ifndef (Variant) #declare Variant = 1; #end
#include "functions.inc"
#include "transforms.inc"
global_settings { assumed_gamma 1 max_trace_level 4 }
#default { finish { ambient 0.035 diffuse 0.8 } }

#declare Rng = seed(Variant * 7919);
#macro U(Lo, Hi) (Lo + (Hi - Lo) * rand(Rng)) #end
#macro Pick(Nth, P1, P2, P3, P4, P5, P6)
  #local Table = array[6] { P1, P2, P3, P4, P5, P6 }
  #local Picked = Table[Nth - 1];
  Picked
#end
#macro InCube() <2 * rand(Rng) - 1, 2 * rand(Rng) - 1, 2 * rand(Rng) - 1> #end
#macro OnSphere() vrotate(vrotate(x, z * degrees(asin(2 * rand(Rng) - 1))), y * 360 * rand(Rng)) #end

// Organic shapes: components for blob { threshold Skin ... }, sized by their visible radii.
#declare Skin = 0.74;
#macro Ball(At, Radii) sphere { 0, 1.5, 2.4 scale Radii translate At } #end
#macro Limb(From, R0, To, R1)
  #local Len = vlength(To - From);
  #local Count = ceil(4 * Len / (R0 + R1));
  #for (Li, 0.5, Count)
    #local Rad = R0 + (R1 - R0) * Li / Count;
    sphere { From + (To - From) * Li / Count, 1.5 * Rad, 2 * Len / Count / Rad }
  #end
#end
#macro Bezier(B0, B1, B2, B3, Bt)
  (B0 * pow(1 - Bt, 3) + B1 * 3 * Bt * pow(1 - Bt, 2) + B2 * 3 * Bt * Bt * (1 - Bt) + B3 * pow(Bt, 3))
#end
#macro Egg(At, Radii) sphere { 0, 1 scale Radii translate At } #end
#macro Rounded(Lo, Hi, Round) superellipsoid { <Round, Round> scale (Hi - Lo) / 2 translate (Lo + Hi) / 2 } #end

#macro Flat(Col) pigment { srgb Col } #end
// Mottled and Striped are the bare patterns, for use inside a pigment_map.
#macro Mottled(Dark, Light, Size) wrinkles color_map { [0.25 srgb Dark] [0.7 srgb Light] } scale Size #end
#macro Striped(Dark, Light, Axis, Size, Turb)
  gradient Axis triangle_wave turbulence Turb color_map { [0.3 srgb Dark] [0.6 srgb Light] } scale Size
#end
#macro Mottle(Dark, Light, Size) pigment { Mottled(Dark, Light, Size) } #end
#macro Stripes(Dark, Light, Axis, Size, Turb) pigment { Striped(Dark, Light, Axis, Size, Turb) } #end
// Paint with rain streaks and, as Rust goes from 0 to 0.5, patches of rust.
#macro Worn(Col, Rust, Size)
  texture {
    pigment { wrinkles scale Size pigment_map {
      [0.66 - Rust / 2 wrinkles scale <0.4, 2.5, 0.4> color_map { [0.15 srgb Col * 0.66] [0.55 srgb Col] }]
      [0.70 - Rust / 2 granite color_map { [0 srgb <0.45, 0.24, 0.1>] [0.6 srgb <0.13, 0.08, 0.06>] }] } }
    normal { wrinkles Rust scale Size / 4 }
    finish { specular 0.5 roughness 0.02 }
  }
#end
#declare Rubber = texture { Mottle(0.06, 0.2, 0.2) finish { specular 0.15 } }
#declare Steel = texture { Mottle(0.45, 0.85, 0.2) finish { specular 0.9 roughness 0.02 } }
#declare Eye = texture { Flat(0.02) finish { specular 1 roughness 0.01 } }
#declare Glass = texture {
  pigment { bozo turbulence 0.4 color_map { [0.3 srgb <0.03, 0.05, 0.07>] [0.6 srgb <0.17, 0.23, 0.28>] [0.9 srgb <0.55, 0.66, 0.75>] } scale <1, 2, 1> rotate z * 30 }
}

// Turns Thing by Yaw, looks down on it by Pitch, fits it in a square frame and lights it
// from Key degrees to the side. The background is transparent.
#macro Studio(Thing, Yaw, Pitch, Key)
  #local Lo = min_extent(Thing);
  #local Hi = max_extent(Thing);
  #local Turn = transform { translate -(Lo + Hi) / 2 rotate y * Yaw rotate -x * Pitch scale 1 / vlength(Hi - Lo) }
  #local Half = 0;
  #for (Ci, 0, 7)
    #local Corner = vtransform(Lo + (Hi - Lo) * <mod(Ci, 2), mod(div(Ci, 2), 2), div(Ci, 4)>, Turn);
    #local Half = max(Half, max(abs(Corner.x), abs(Corner.y)) / (Corner.z + 2.4));
  #end
  object { Thing transform Turn scale 10 }
  camera { location -24 * z direction z right 2.02 * Half * x up 2.02 * Half * y }
  light_source { vrotate(-z * 300, <38, Key, 0>) rgb <1.3, 1.25, 1.15> }
  light_source { vrotate(-z * 300, <5, -Key * 0.7, 0>) rgb <0.24, 0.26, 0.3> shadowless }
  light_source { vrotate(z * 300, <-35, Key, 0>) rgb 0.5 }
  background { rgbt 1 }
#end
#end
