// Prints the Go file that its last argument names, with parentheses around nearly every expression that may
// have them. The program's meaning and its line numbers stay the same.
package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
)

// operands lists the node's children that may stand in parentheses.
func operands(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return []ast.Expr{n.X, n.Y}
	case *ast.UnaryExpr:
		return []ast.Expr{n.X}
	case *ast.StarExpr:
		return []ast.Expr{n.X}
	case *ast.CallExpr:
		return append([]ast.Expr{n.Fun}, n.Args...)
	case *ast.IndexExpr:
		return []ast.Expr{n.Index}
	case *ast.SliceExpr:
		return []ast.Expr{n.X, n.Low, n.High, n.Max}
	case *ast.SelectorExpr:
		if _, mayBePackage := n.X.(*ast.Ident); !mayBePackage {
			return []ast.Expr{n.X}
		}
	case *ast.TypeAssertExpr:
		return []ast.Expr{n.X, n.Type}
	case *ast.CompositeLit:
		return n.Elts
	case *ast.KeyValueExpr:
		return []ast.Expr{n.Value}
	case *ast.ValueSpec:
		return append([]ast.Expr{n.Type}, n.Values...)
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			return n.Rhs
		}
		return append(append([]ast.Expr{}, n.Lhs...), n.Rhs...)
	case *ast.ExprStmt:
		return []ast.Expr{n.X}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.SendStmt:
		return []ast.Expr{n.Chan, n.Value}
	case *ast.ReturnStmt:
		return n.Results
	case *ast.IfStmt:
		return []ast.Expr{n.Cond}
	case *ast.ForStmt:
		return []ast.Expr{n.Cond}
	case *ast.RangeStmt:
		return []ast.Expr{n.X}
	case *ast.SwitchStmt:
		return []ast.Expr{n.Tag}
	case *ast.CaseClause:
		return n.List
	}
	return nil
}

func isWhole(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.CompositeLit:
		return e.Type != nil
	case *ast.TypeAssertExpr:
		return e.Type != nil
	case nil, *ast.KeyValueExpr:
		return false
	}
	return true
}

func main() {
	path := os.Args[len(os.Args)-1]
	source, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		log.Fatal(err)
	}
	before := make([]string, len(source)+1)
	ast.Inspect(file, func(node ast.Node) bool {
		for _, expr := range operands(node) {
			if isWhole(expr) {
				start, end := expr.Pos()-file.FileStart, expr.End()-file.FileStart
				before[start], before[end] = before[start]+"(", ")"+before[end]
			}
		}
		// Embedded fields and constraints allow none.
		_, isField := node.(*ast.Field)
		return !isField
	})
	var text []byte
	for index, b := range source {
		text = append(append(text, before[index]...), b)
	}
	os.Stdout.Write(append(text, before[len(source)]...))
}
