// Reads a JSON array of texts, and writes for each whether the SDK takes it as a "pattern" or as a "timestamp".
import { json } from "node:stream/consumers";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { CallToolResultSchema } from "@modelcontextprotocol/core";

const validator = new AjvJsonSchemaValidator();

const takes = {
  pattern(pattern) {
    try {
      validator.getValidator({ type: "string", pattern });
      return true;
    } catch {
      return false;
    }
  },
  timestamp(lastModified) {
    return CallToolResultSchema.safeParse({ content: [{ type: "text", text: "", annotations: { lastModified } }] }).success;
  },
}[process.argv[2]];

console.log(JSON.stringify((await json(process.stdin)).map(takes)));
