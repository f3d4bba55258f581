package rtlib

import (
	"slices"
	"strings"
)

// testCase is one operation on %x and perhaps %y, of type From, whose result has the type To.
type testCase struct{ From, X, Y, Operation, To, Want string }

// The cases of the self-test: on 64-bit integers, on 128-bit ones, and on half.
var (
	cases64 = []testCase{
		{"i64", "-1234567890123456789", "9876543210", "sdiv i64 %x, %y", "i64", "-124999998"},
		{"i64", "-1234567890123456789", "9876543210", "srem i64 %x, %y", "i64", "-8626543209"},
		{"i64", "-1234567890123456789", "9876543210", "udiv i64 %x, %y", "i64", "1742732838"},
		{"i64", "-1234567890123456789", "9876543210", "urem i64 %x, %y", "i64", "5593164847"},
		{"i64", "-1234567890123456789", "9876543210", "mul i64 %x, %y", "i64", "3466813685673505998"},
		{"i64", "-1234567890123456789", "35", "shl i64 %x, %y", "i64", "1203577482767237120"},
		{"i64", "-1234567890123456789", "5", "lshr i64 %x, %y", "i64", "537880505737065463"},
		{"i64", "-1234567890123456789", "35", "ashr i64 %x, %y", "i64", "-35930655"},
		{"double", "-1.0e15", "", "fptosi double %x to i64", "i64", "-1000000000000000"},
		{"float", "0x43E8000000000000", "", "fptoui float %x to i64", "i64", "13835058055282163712"},
		{"i64", "-4611686293305294849", "", "sitofp i64 %x to float", "float", "0xC3D0000020000000"},
		{"i64", "-1", "", "uitofp i64 %x to double", "double", "0x43F0000000000000"},
	}
	cases128 = []testCase{
		{"i128", "-123456789012345678901234567890123456789", "98765432109876543210", "sdiv i128 %x, %y", "i128", "-1249999988609375000"},
		{"i128", "-123456789012345678901234567890123456789", "98765432109876543210", "srem i128 %x, %y", "i128", "-15297067891529706789"},
		{"i128", "-123456789012345678901234567890123456789", "98765432109876543210", "udiv i128 %x, %y", "i128", "2195358976077524058"},
		{"i128", "-123456789012345678901234567890123456789", "98765432109876543210", "urem i128 %x, %y", "i128", "86933555072993208487"},
		{"i128", "-123456789012345678901234567890123456789", "98765432109876543210", "mul i128 %x, %y", "i128", "39388610757274940554903217934084713678"},
		{"i128", "-123456789012345678901234567890123456789", "67", "shl i128 %x, %y", "i128", "-115627771304913849090743759849123741696"},
		{"i128", "-123456789012345678901234567890123456789", "5", "lshr i128 %x, %y", "i128", "6775799309643524517566876235676398583"},
		{"i128", "-123456789012345678901234567890123456789", "67", "ashr i128 %x, %y", "i128", "-836575742845435865"},
		{"float", "0xC638000000000000", "", "fptosi float %x to i128", "i128", "-1901475900342344102245054808064"},
		{"double", "0x47E8000000000000", "", "fptoui double %x to i128", "i128", "255211775190703847597530955573826158592"},
		{"i128", "-1267650600228229542234191560705", "", "sitofp i128 %x to double", "double", "0xC630000000000001"},
		{"i128", "170141183460469231731687303715884105728", "", "uitofp i128 %x to float", "float", "0x47E0000000000000"},
	}
	casesHalf = []testCase{
		{"half", "0xHC248", "", "fpext half %x to float", "float", "-3.140625"},
		{"float", "-3.140625", "", "fptrunc float %x to half", "half", "0xHC248"},
		{"double", "0x3FF0020000000001", "", "fptrunc double %x to half", "half", "0xH3C01"},
	}
)

// cases leaves out what llc itself cannot compile for the ABI.
func (abi ABI) cases() []testCase {
	cases := cases64
	if abi.LLVM == 0 || abi.Layout.PointerBits(0) == 64 {
		cases = slices.Concat(cases, cases128)
	}
	const firstWithSystemZHalf = 21
	roundsHalfTwice := strings.HasPrefix(abi.Triple, "mips") && strings.Contains(abi.Triple, "64") // with MSA
	if !roundsHalfTwice && (abi.shortFloatPlace() != "high" || abi.LLVM >= firstWithSystemZHalf) {
		cases = slices.Concat(cases, casesHalf)
	}
	return cases
}
