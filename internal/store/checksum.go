package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/cmplx"

	"github.com/clexp/clexp/array"
)

// Checksum gives the SHA-256 of an array's .npy file, and counts its elements that are NaN or infinite.
// It reads the memory once: each block is counted while the hash has it in the cache.
func Checksum(a *array.Array) (sum string, nonFinite int) {
	const block = 4096 // elements
	hash := sha256.New()
	_ = (&array.Array{Layout: a.Layout}).WriteNPY(hash) // the header; a hash takes every write
	for start := 0; start < a.Len(); start += block {
		part := a.Flat(start, min(start+block, a.Len()))
		hash.Write(part.Data)
		nonFinite += countNonFinite(part)
	}
	return hex.EncodeToString(hash.Sum(nil)), nonFinite
}

func countNonFinite(a *array.Array) (count int) {
	switch a.DType {
	case array.Float32, array.Complex64:
		if !hasFullExponent(a.Data, 0x7f800000_7f800000, 0x00800000_00800000, 0x80000000_80000000) {
			return 0
		}
	case array.Float64, array.Complex128:
		if !hasFullExponent(a.Data, 0x7ff<<52, 1<<52, 1<<63) {
			return 0
		}
	default:
		return 0
	}
	for _, value := range array.Values[complex128](a.Convert(array.Complex128)) {
		if cmplx.IsInf(value) || cmplx.IsNaN(value) {
			count++
		}
	}
	return count
}

// hasFullExponent looks at eight bytes at a time. Adding one to an exponent of all ones carries into the sign bit.
func hasFullExponent(data []byte, exponents, ones, signs uint64) bool {
	var carries uint64
	carry := func(word []byte) uint64 { return binary.LittleEndian.Uint64(word)&exponents + ones }
	for ; len(data) > 64; data = data[64:] {
		carries |= carry(data[:8]) | carry(data[8:16]) | carry(data[16:24]) | carry(data[24:32]) |
			carry(data[32:40]) | carry(data[40:48]) | carry(data[48:56]) | carry(data[56:64])
	}
	var rest [64]byte
	copy(rest[:], data)
	for i := 0; i < len(rest); i += 8 {
		carries |= carry(rest[i:])
	}
	return carries&signs != 0
}
