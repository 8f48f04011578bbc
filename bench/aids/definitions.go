// The first and last line of each declaration, by Go's parser, for the files that stdin lists.
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	var all [][][2]int
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files, found := token.NewFileSet(), [][2]int{}
		line := func(at token.Pos) int { return files.PositionFor(at, false).Line }
		if file, err := parser.ParseFile(files, paths.Text(), nil, 0); err == nil {
			for _, node := range file.Decls {
				if group, is := node.(*ast.GenDecl); !is || group.Tok != token.IMPORT {
					found = append(found, [2]int{line(node.Pos()), line(node.End())})
				}
			}
		}
		all = append(all, found)
	}
	json.NewEncoder(os.Stdout).Encode(all)
}
