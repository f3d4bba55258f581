package asm

import (
	"strings"

	"misfold/compiler/ir"
)

func (p *parser) noteExpression(c *ir.Value) {
	p.removedExpr = p.removedExpr || c.ExprOp() == ir.OpICmp
}

func (p *parser) upgrade() {}

// declareIntrinsics declares those that are called without a declaration.
func (p *parser) declareIntrinsics() {
	for f := range p.m.Definitions() {
		for v := range f.All() {
			if v.Op.IsCall() {
				if g := v.Args[0].Global(); g != nil && g.Module == nil && strings.HasPrefix(g.Name, "llvm.") {
					p.m.AddFunc(g, v.Elem)
					entry, _ := p.globals.mention(token{text: g.Name})
					entry.defined = true
				}
			}
		}
	}
}
