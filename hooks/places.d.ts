// The installer writes places.ts beside the link.
export const rulesFile: string;
export const stepsFolder: string;
export const stepCommand: string[];
export const slashCommand: string[];
export const linksFolder: string;
export const reviewsFolder: string;
