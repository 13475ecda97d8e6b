#version 3.7;
#include "common.inc"

#macro Cloth(Kind, Dark, Light)
  #switch (Kind)
    #case (0) Mottle(Dark, Light, <0.07, 0.12, 0.07>) #break
    #case (1) Stripes(Dark, Light, y, 0.065, 0.08) #break
    #case (2) pigment { average pigment_map { [1 Striped(Dark, Light, y, 0.07, 0.1)] [1 Striped(Dark, Light, x, 0.07, 0.1)] } } #break
    #case (3) pigment { leopard color_map { [0.2 srgb Dark] [0.3 srgb Light] } scale 0.011 rotate 25 } #break
  #end
  normal { bumps 0.45 turbulence 0.3 scale <0.09, 0.022, 0.09> rotate z * 28 }
#end

// Faces -z. Pose holds, for the left then the right side, the directions of the
// upper arm, forearm, thigh and shin, with x pointing away from the body.
#macro Person(V)
  #local Lean = 0; #local Wide = 1; #local Skirt = 0; #local Sleeves = 1; #local Shorts = 0;
  #local LongHair = 0; #local Hat = 0; #local Look = 0;
  #switch (V)
  #case (1) // walking with a backpack
    #local Pose = array[8] { <.15,-1,.45>, <0,-1,-.1>, <.04,-1,-.45>, <0,-1,-.2>, <.15,-1,-.35>, <0,-.6,-1>, <.04,-1,.2>, <0,-1,.6> }
    #local Top = texture { Cloth(2, <.1,.05,.05>, <.9,.2,.15>) } #local Legs = texture { Cloth(0, <.12,.18,.32>, <.35,.47,.65>) }
    #local Tone = <.88,.68,.55>; #local Hair = <.3,.18,.1>; #local Lean = 4; #break
  #case (2) // waving
    #local Pose = array[8] { <.7,-.8,.1>, <-.6,-.8,-.2>, <.14,-1,0>, <.1,-1,.05>, <1,.25,-.1>, <.15,1,-.1>, <.1,-1,-.05>, <.05,-1,0> }
    #local Top = texture { Cloth(1, <.08,.12,.3>, <.95,.95,.92>) } #local Legs = texture { Cloth(0, <.45,.38,.25>, <.75,.68,.5>) }
    #local Tone = <.52,.35,.25>; #local Hair = <.1,.08,.07>; #local Sleeves = 0; #local Wide = 1.06; #break
  #case (3) // in a dress
    #local Pose = array[8] { <.35,-1,.1>, <.45,-1,-.3>, <0,-1,-.15>, <-.03,-1,0>, <.7,-.8,.2>, <-.7,-.7,-.2>, <.05,-1,.05>, <.08,-1,.25> }
    #local Top = texture { Cloth(3, <.6,.08,.18>, <.98,.95,.9>) } #local Legs = Top;
    #local Tone = <.92,.74,.62>; #local Hair = <.35,.18,.08>; #local Sleeves = 0; #local Skirt = 1; #local Shorts = 1; #local LongHair = 1; #local Wide = 0.88; #break
  #case (4) // running
    #local Pose = array[8] { <.2,-.8,-.7>, <-.1,.5,-1>, <.04,-1,.4>, <0,-.15,1>, <.2,-.5,1>, <0,-1,-.35>, <.04,-.6,-1>, <0,-1,.15> }
    #local Top = texture { Cloth(0, <.75,.65,.15>, <1,.95,.5>) } #local Legs = texture { Cloth(0, <.05,.05,.08>, <.25,.25,.3>) }
    #local Tone = <.72,.52,.38>; #local Hair = <.12,.09,.07>; #local Sleeves = 0; #local Shorts = 1; #local Lean = 12; #local Wide = 0.95; #break
  #case (5) // in a suit and hat, with a briefcase
    #local Pose = array[8] { <.22,-1,0>, <.14,-1,-.05>, <.07,-1,-.22>, <.02,-1,-.05>, <.25,-1,.15>, <0,-1,-.7>, <.07,-1,.1>, <.03,-1,.25> }
    #local Top = texture { Cloth(0, <.15,.15,.18>, <.38,.38,.43>) } #local Legs = Top;
    #local Tone = <.9,.7,.58>; #local Hair = <.6,.58,.55>; #local Hat = 1; #local Wide = 1.14; #break
  #else // arms raised, one knee lifted
    #local Pose = array[8] { <.9,.7,0>, <.45,1,-.1>, <.25,-1,0>, <.2,-1,.05>, <1,.5,0>, <.7,1,-.1>, <.6,-.8,-.45>, <-.05,-1,.3> }
    #local Top = texture { Cloth(2, <.05,.3,.2>, <.9,.95,.85>) } #local Legs = texture { Cloth(0, <.08,.1,.2>, <.28,.34,.52>) }
    #local Tone = <.85,.65,.5>; #local Hair = <.8,.62,.3>; #local LongHair = 1; #local Wide = 0.9; #local Look = 12;
  #end
  #local Flesh = texture { Mottle(Tone * 0.9, Tone, 0.08) finish { specular 0.15 roughness 0.06 } }
  union {
    union { // above the hips
      blob { threshold Skin
        Ball(<0,.36,0>, <.15 * Wide,.14,.1 * Wide>) Ball(<0,.13,0>, <.138 * Wide,.16,.1 * Wide>)
        Limb(<-.16 * Wide,.455,.01>, .045, <.16 * Wide,.455,.01>, .045)
        #for (S, 0, 1)
          #local M = <2 * S - 1, 1, 1>;
          #local Sh = <.185 * Wide,.45,0> * M;
          #local El = Sh + .29 * vnormalize(Pose[4 * S]) * M;
          Limb(Sh, .052, Sh + (El - Sh) * (Sleeves ? 1 : .6), .047)
          #if (Sleeves) Limb(El, .047, El + .25 * vnormalize(Pose[4 * S + 1]) * M, .036) #end
        #end
        texture { Top }
      }
      #for (S, 0, 1)
        #local M = <2 * S - 1, 1, 1>;
        #local Sh = <.185 * Wide,.45,0> * M;
        #local El = Sh + .29 * vnormalize(Pose[4 * S]) * M;
        #local Fore = vnormalize(Pose[4 * S + 1]) * M;
        #local Wr = El + .26 * Fore;
        blob { threshold Skin Limb(Sh, .04, El, .037) Limb(El, .04, Wr, .025) texture { Flesh } }
        union {
          Egg(<0,.04,0>, <.036,.06,.02>)
          #for (F, -1.5, 1.5) Egg(<F * .017,.105,0>, <.01,.05 - abs(F) * .006,.011>) #end
          sphere { 0, 1 scale <.011,.04,.011> rotate z * 40 * M.x translate <-.04 * M.x,.055,0> }
          Point_At_Trans(Fore) translate Wr texture { Flesh }
        }
        #if (Hat & S = 0) object { Rounded(<-.05,-.42,-.22>, <.05,-.11,.22>, .15) translate Wr Mottle(<.25,.12,.05>, <.6,.38,.2>, .1) finish { specular .4 } } #end
      #end
      cylinder { <0,.46,.01>, <0,.62,0>, .046 texture { Flesh } }
      union {
        blob { threshold Skin
          Ball(<0,.015,0>, <.078,.09,.09>) Ball(<0,-.058,-.028>, <.05,.05,.052>) Ball(<0,-.015,-.094>, <.011,.02,.016>)
          Ball(<-.08,-.005,.005>, <.009,.024,.015>) Ball(<.08,-.005,.005>, <.009,.024,.015>)
          texture { Flesh }
        }
        #for (S, -1, 1, 2)
          object { Egg(<S * .032,.015,-.078>, <.017,.009,.009>) Flat(.95) }
          sphere { <S * .032,.015,-.083>, .008 texture { Eye } }
          object { Egg(<S * .034,.037,-.078>, <.021,.005,.008>) Flat(Hair * .6) }
        #end
        object { Egg(<0,-.057,-.083>, <.025,.007,.009>) Flat(Tone * <.75,.45,.5>) }
        union {
          Egg(<0,.048,.016>, <.088,.078,.098>) Egg(<0,0,.04>, <.078,.075,.07>)
          #if (LongHair) Egg(<0,-.06,.05>, <.108,.17,.075>) #end
          Mottle(Hair * .45, Hair, <.01,.08,.03>) normal { bumps .6 scale <.008,.08,.02> } finish { specular .25 }
        }
        #if (Hat) union { Egg(<0,.068,0>, <.15,.012,.16>) cone { y * .068, .097, y * .165, .08 } Mottle(.15, .35, .05) } #end
        rotate y * Look scale 1.1 translate <0,.665,-.01>
      }
      #if (V = 1) object { Rounded(<-.14,.08,.08>, <.14,.48,.27>, .55) Cloth(0, <.25,.3,.15>, <.6,.65,.4>) } #end
      #if (Hat)
        object { Egg(<0,.4,-.075>, <.058,.125,.052>) Flat(.97) }
        object { Egg(<0,.36,-.115>, <.02,.135,.02>) Flat(<.6,.08,.1>) }
      #end
      rotate -x * Lean
    }
    #if (Skirt)
      blob { threshold Skin
        #for (F, 0, 13) Limb(vrotate(<.05,.12,0>, y * F * 360 / 14), .035, vrotate(<.22,-.42,0>, y * F * 360 / 14), .052) #end
        texture { Top }
      }
    #else
      object { Egg(-.02 * y, <.15 * Wide,.12,.11 * Wide>) texture { Legs } }
    #end
    #for (S, 0, 1)
      #local M = <2 * S - 1, 1, 1>;
      #local Hip = <.075 * Wide,0,0> * M;
      #local Shin = vnormalize(Pose[4 * S + 3]) * M;
      #local Knee = Hip + .46 * vnormalize(Pose[4 * S + 2]) * M;
      #local Ankle = Knee + .43 * Shin;
      #if (!Skirt)
        blob { threshold Skin
          Limb(Hip, .088 * Wide, Hip + (Knee - Hip) * (Shorts ? .6 : 1), (Shorts ? .078 : .063))
          #if (!Shorts) Limb(Knee, .063, Ankle, .048) #end
          texture { Legs }
        }
      #end
      #if (Shorts) blob { threshold Skin Limb((Hip + Knee) / 2, .062, Knee, .048) Limb(Knee, .048, Knee + .13 * Shin, .055) Limb(Knee + .13 * Shin, .055, Ankle, .029) texture { Flesh } } #end
      union {
        object { Rounded(<-.045,-.065,-.18>, <.045,.005,.06>, .75) Flat((V = 4 | V = 6 ? .95 : .15)) }
        object { Rounded(<-.047,-.075,-.185>, <.047,-.05,.062>, .5) Flat(.4) }
        finish { specular .5 } rotate -y * 18 * M.x rotate x * degrees(atan2(-Shin.z, -Shin.y)) translate Ankle
      }
    #end
  }
#end

#ifndef (Library)
  #declare View = Pick(Variant, <62,4,35>, <-8,3,-40>, <18,5,40>, <-58,2,-30>, <-32,6,35>, <10,-4,-45>);
  #declare Model = Person(Variant)
  Studio(Model, View.x, View.y, View.z)
#end
