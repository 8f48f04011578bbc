// The first and last line of each definition, by TypeScript's parser, for the files that stdin lists.
import fs from "node:fs";
import ts from "typescript";

const kinds = `FunctionDeclaration ClassDeclaration InterfaceDeclaration EnumDeclaration TypeAliasDeclaration ModuleDeclaration
  MethodDeclaration MethodSignature Constructor GetAccessor SetAccessor`.split(/\s+/);
const isFunction = (node) => node !== undefined && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const isDefinition = (node) =>
  kinds.some((kind) => ts.SyntaxKind[kind] === node.kind) ||
  (ts.isPropertyDeclaration(node) && isFunction(node.initializer)) ||
  (ts.isVariableStatement(node) && isFunction(node.declarationList.declarations[0].initializer));

function definitions(path) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  const line = (at) => file.getLineAndCharacterOfPosition(at).line + 1;
  const found = [];
  const visit = (node) => {
    if (isDefinition(node)) found.push([line(node.getStart(file)), line(node.end)]);
    ts.forEachChild(node, visit);
  };
  if (file.parseDiagnostics.length === 0) visit(file);
  return found;
}

console.log(JSON.stringify(fs.readFileSync(0, "utf8").split("\n").map(definitions)));
