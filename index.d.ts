export * from './js/index';
