#version 450
#extension GL_VENDOR_unheard_of : require
#extension GL_VENDOR_optional : enable
#defien SLIP 1
#define TWICE 1
#define TWICE 2
#if 1 +
#endif
#ifndef QUALITY
#error set QUALITY first
#endif
void main() {}
#ifdef ONE || OTHER
#endif
#if 1
#else ONE
#endif ONE
