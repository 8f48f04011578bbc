import { piTools } from "./pi.js";
import { serve } from "./serve-mcp.js";

await serve(await piTools(process.argv[2]!));
